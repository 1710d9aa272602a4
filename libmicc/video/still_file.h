// A still image is decoded from one piece of memory. Needs no FFmpeg.
#pragma once

#include <string>

#include "libmicc/video/byte_source.h"
#include "libmicc/video/video.h"

namespace micc {

// Three 16-bit channels of the largest still image.
constexpr int64_t kMaxStillBytes = 6 * kMaxStillPixels;

// All its bytes. Throws FileError, also if there are more than kMaxStillBytes.
std::string readStillFile(ByteSource& file);

}  // namespace micc
