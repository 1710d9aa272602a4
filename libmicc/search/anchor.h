// Finding one pair of frames that show the same instant, from which the rest is followed.
#pragma once

#include "libmicc/search/aligned_videos.h"

namespace micc {

// Below this, pictures that have been lined up have nothing in common.
constexpr float kLeastCorrelation = 0.25F;

// Two frames of the same instant, and how one lies on the other.
struct Anchor {
  FrameNumbers frames;
  Homography transform;
  float correlation = -1;
};

// Near `frames`, which the features suggest. nullopt if the pictures have nothing in common.
std::optional<Anchor> findAnchor(AlignedVideos& videos, FrameNumbers frames);

}  // namespace micc
