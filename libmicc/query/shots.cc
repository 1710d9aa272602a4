#include "libmicc/query/shots.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

namespace micc {
namespace {

// Coding noise averages out at this size, and a small inset still shows.
constexpr Size kChangeGrid = {48, 32};
// Frames on either side that say how much movement is usual. Footage at 12 frames a second that was brought
// to 60 moves only at every fifth.
constexpr size_t kMovementFrames = 5;
// A key frame in a still scene changes it by up to this many levels.
constexpr double kCoderChange = 1.75;
// See prominence(). Footage that is cut by mistake is only searched in two parts.
constexpr double kPlainCut = 1.6;
constexpr double kPossibleCut = 1.05;

}  // namespace

Shots::Shots(std::vector<FrameChange> changes) : changes_(std::move(changes)) {
  for (size_t frame = 1; frame < changes_.size(); ++frame) {
    if (prominence(frame) >= kPlainCut) cuts_.push_back(changes_[frame].time);
  }
}

// A frame's change, as a multiple of the greatest around it, since movement changes several frames. One that
// stands far above the rest is itself a cut, and counts for less.
double Shots::prominence(size_t frame) const {
  constexpr double kFarAbove = 3;
  double greatest = 0;
  double second = 0;
  const size_t end = std::min(changes_.size(), frame + kMovementFrames + 1);
  for (size_t other = frame - std::min(frame, kMovementFrames); other < end; ++other) {
    if (other == frame) continue;
    second = std::max(second, std::min(greatest, changes_[other].amount));
    greatest = std::max(greatest, changes_[other].amount);
  }
  return changes_[frame].amount / std::min(greatest + kCoderChange, kFarAbove * (second + kCoderChange));
}

std::vector<Span> Shots::within(Span span) const {
  std::vector<Span> shots;
  for (auto cut = std::ranges::upper_bound(cuts_, span.start); cut != cuts_.end() && *cut < span.end; ++cut)
    shots.push_back({std::exchange(span.start, *cut), *cut});
  shots.push_back(span);
  return shots;
}

double Shots::likeliestCut(Span span) const {
  const auto frameFrom = [&](double time) -> size_t {
    return std::ranges::lower_bound(changes_, time, {}, &FrameChange::time) - changes_.begin();
  };
  const double middle = (span.start + span.end) / 2;
  const size_t nearest = frameFrom(middle);
  std::pair<double, double> best = {kPossibleCut,
                                    nearest < frameFrom(span.end) ? changes_[nearest].time : middle};
  for (size_t frame = frameFrom(span.start); frame < frameFrom(span.end); ++frame)
    best = std::max(best, {prominence(frame), changes_[frame].time});
  return best.second;
}

void ChangeMeter::add(double time, const Image& frame) {
  Image picture = resample(planeOf(frame), kChangeGrid);
  const int sum = std::inner_product(before_.pixels.begin(), before_.pixels.end(), picture.pixels.begin(), 0,
                                     std::plus(), [](int one, int other) { return std::abs(one - other); });
  changes_.push_back({time, static_cast<double>(sum) / static_cast<double>(picture.pixels.size())});
  before_ = std::move(picture);
}

}  // namespace micc
