#include "libmicc/proof/frame_noise.h"

#include <algorithm>
#include <cmath>

#include "libmicc/proof/moved_picture.h"

namespace micc {
namespace {

// Activity beyond this many levels does not make a coder's errors any larger.
constexpr float kFullActivity = 8;
// The coarsest frames set the level, which then sinks by this factor with each frame.
constexpr float kLevelMemory = 0.99F;
// With more noise than this, an edit could hide in it.
constexpr float kMostNoise = 9;
// Coding keeps a plane's mean to within this many levels.
constexpr float kMostMeanShift = 3;

// In levels: `least`, and `factor` times the noise.
struct NoiseBound {
  float least;
  float factor;

  float at(float noise) const { return least + factor * noise; }
};
constexpr NoiseBound kCellBound = {8, 8};
constexpr NoiseBound kBlockBound = {5, 5};  // for 2x2 cells
constexpr NoiseBound kColourBound = {6, 5};
constexpr NoiseBound kUnexpectedNoise = {0.2F, 1.3F};

bool isShifted(const CellDifferences& plane) { return std::abs(meanOf(plane.shift)) > kMostMeanShift; }

}  // namespace

FrameDifference frameDifference(const Drawing& own, const Drawing& kept) {
  FrameDifference difference;
  for (int plane = 0; plane < 3; ++plane)
    difference[plane] = cellDifferences(own.planes[plane], kept.planes[plane]);
  return difference;
}

FrameVerdict FrameNoise::judge(const FrameDifference& difference, const FrameActivity& activity,
                               bool unexpected) {
  const CellMap& distance = difference[0].distance;
  const float worst = largestDeviation(distance);
  const float worst_colour =
      std::max(largestDeviation(difference[1].distance), largestDeviation(difference[2].distance));
  if (worst + worst_colour == 0) return FrameVerdict::kEqual;

  float noise = weightedDeviation(distance, 0, activity.detail, kFullActivity);
  if (!activity.movement.values.empty())
    noise = std::max(noise, weightedDeviation(distance, 0, activity.movement, kFullActivity));
  if (unexpected && level_ > 0 && noise > kUnexpectedNoise.at(level_)) return FrameVerdict::kOtherPicture;
  level_ = std::max(noise, kLevelMemory * level_);
  const float block = largestDeviation(windowMeans(distance, {2, 2}));
  if (noise > kMostNoise || isShifted(difference[0]) || worst > kCellBound.at(level_) ||
      block > kBlockBound.at(level_))
    return FrameVerdict::kOtherPicture;
  if (isShifted(difference[1]) || isShifted(difference[2]) || worst_colour > kColourBound.at(level_))
    return FrameVerdict::kOtherColours;
  return FrameVerdict::kCodingNoise;
}

bool FrameNoise::continuesShot(const Drawing& own, const Drawing& kept) const {
  const auto fits = [&](int plane, NoiseBound bound) {
    return !isShifted(cellDifferences(own.planes[plane], kept.planes[plane])) &&
           distanceAfterMoving(own.planes[plane], kept.planes[plane]) <= bound.at(level_);
  };
  return fits(0, kCellBound) && fits(1, kColourBound) && fits(2, kColourBound);
}

}  // namespace micc
