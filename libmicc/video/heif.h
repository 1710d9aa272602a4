// HEIC and AVIF photos. FFmpeg reads few of them, and leaves their tiles apart, so libheif decodes them.
#pragma once

#include <memory>

#include "libmicc/video/byte_source.h"
#include "libmicc/video/video.h"

namespace micc {

// The file's main picture, whole and upright, as the bytes of a PAM image. Throws FileError.
std::shared_ptr<ByteSource> decodeHeif(ByteSource& file, const Heartbeat& heartbeat);

}  // namespace micc
