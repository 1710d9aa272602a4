#include "libmicc/proof/copy_frames.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace micc {
namespace {

// Enough for a few cells of colour, and for one block of the lineage.
constexpr int kLeastSide = 24;

bool canBeJudged(const Frame& frame) {
  return std::min(frame.planes[0].width, frame.planes[0].height) >= kLeastSide;
}

}  // namespace

CopyFrames::CopyFrames(const PictureCopy& copy, KeptFrames& kept, double start, int threads)
    : kept_(kept),
      reader_(copy.file.path, {.threads = threads, .heartbeat = copy.file.heartbeat}),
      offset_(copy.file.offset) {
  if (start > offset_) reader_.skipTo(start - offset_);
  next_ = reader_.next();
  if (!next_ || !kept.has(0) || !canBeJudged(*next_) || !canBeJudged(kept.frame(0))) return;
  const SharedGrid grid = gridOf(*next_, kept.frame(0), copy.framing);
  canvas_ = std::make_unique<Canvas>(grid.own);
  grid_ = &kept.grid(grid.other);
  meter_ = std::make_unique<QualityMeter>(*next_, kept.frame(0), copy.framing);
}

LaidFrame CopyFrames::next(bool follow) {
  const Frame own = std::exchange(next_, reader_.next()).value();
  const double time = own.time + offset_;
  const int64_t due = kept_.moveTo(time);
  LaidFrame pair{own, canvas_->draw(own), time, due, due, 0};
  const double late = time - kept_.nearestTime(due, time);
  if ((due == 0 && late < 0) || (kept_.isLast(due) && late > 0)) pair.overrun = std::abs(late);
  if (!follow) return pair;
  pair.kept = bestFit(pair);
  // Only part of the way, since a rough coder's frames can lag behind for a moment.
  constexpr double kFollowedShare = 0.25;
  if (pair.kept != due) offset_ += kFollowedShare * (kept_.nearestTime(pair.kept, time) - time);
  return pair;
}

// Where little moves, noise makes other frames fit about as well as the one that is due.
int64_t CopyFrames::bestFit(const LaidFrame& pair) const {
  constexpr float kClearlyNearer = 0.8F;
  constexpr int kRowStep = 7;
  // Converting a frame rate moves a frame by less than this.
  constexpr double kMostSlipSeconds = 0.25;
  const auto distance = [&](int64_t number) {
    const bool near = kept_.has(number) &&
                      std::abs(kept_.nearestTime(number, pair.kept_time) - pair.kept_time) < kMostSlipSeconds;
    if (!near && number != pair.due) return INFINITY;
    return meanSquareDistance(pair.drawn.planes[0], grid_->drawing(number).planes[0], kRowStep);
  };
  int64_t best = pair.due;
  float least = distance(best);
  for (const int step : {-1, 1}) {
    for (int64_t number = pair.due + step; std::abs(number - pair.due) <= KeptFrames::kReach;
         number += step) {
      const float found = distance(number);
      if (found >= kClearlyNearer * least) break;
      best = number;
      least = found;
    }
  }
  return best;
}

void CopyFrames::measure(const LaidFrame& pair) {
  meter_->add(pair.own, kept_.frame(pair.kept), pair.drawn.planes[0], grid_->drawing(pair.kept).planes[0]);
}

}  // namespace micc
