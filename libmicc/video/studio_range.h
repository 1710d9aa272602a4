// From the studio range of video to the full range of JPEG. Needs no FFmpeg.
#pragma once

#include "libmicc/video/image.h"

namespace micc {

// Black at 16 and white at 235 become 0 and 255.
void widenLuma(Image& image);
// 16 to 240 becomes 0 to 255, and 128 stays neutral.
void widenChroma(Image& image);

}  // namespace micc
