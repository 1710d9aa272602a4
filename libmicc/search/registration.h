// Refining a transform until the pictures themselves line up.
#pragma once

#include <span>

#include "libmicc/search/aligned_videos.h"

namespace micc {

// `rounds` of Gauss-Newton from `start`, over all of `pairs` at once. Blocks that do not look alike, such as
// those under a caption, have no say.
Homography refineTransform(AlignedVideos& videos, Homography start, std::span<const FrameNumbers> pairs,
                           int rounds);

}  // namespace micc
