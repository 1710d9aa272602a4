#include "libmicc/query/shot_fit.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <vector>

#include "libmicc/search/aligned_videos.h"
#include "libmicc/search/picture_shape.h"
#include "libmicc/search/stretch.h"

namespace micc {
namespace {

// Seconds.
constexpr double kFitReach = 4;
constexpr double kFitStep = 0.02;
// A stored picture just outside the shot still says where it lies, if there is none inside.
constexpr double kFitMargin = 0.15;

// The correlation of each stored thumbnail nearby with each of the shot's.
class LikenessTable {
 public:
  LikenessTable(AlignedVideos& videos, Span near) : reference_(videos.reference()), shot_(videos.query()) {
    for (int stored = reference_.nearest(near.start); stored <= reference_.nearest(near.end); ++stored) {
      std::vector<float>& row = rows_[stored];
      for (int frame = 0; frame < shot_.size(); ++frame) {
        row.push_back(reference_.blank(stored) && shot_.blank(frame)
                          ? 1
                          : correlation(videos.referenceDetail(stored), videos.queryDetail(frame)));
      }
    }
  }

  // 0 if no stored thumbnail falls into the shot.
  float along(const TimeMap& line) const {
    float sum = 0;
    int count = 0;
    for (const auto& [stored, row] : rows_) {
      const double time = line.toQuery(reference_.time(stored));
      if (time < -kFitMargin || time > shot_.duration() + kFitMargin) continue;
      const bool inside = time >= 0 && time <= shot_.duration();
      const int weight = inside ? kInsideWeight : 1;
      sum += static_cast<float>(weight) * at(row, time);
      count += weight;
    }
    return count == 0 ? 0 : sum / static_cast<float>(count);
  }

 private:
  static constexpr int kInsideWeight = 20;

  float at(const std::vector<float>& row, double time) const {
    const int near = shot_.nearest(time);
    const int far = std::clamp(near + (time < shot_.time(near) ? -1 : 1), 0, shot_.size() - 1);
    // Enough of a slope to put the peak on the nearest frame.
    constexpr double kFarShare = 0.1;
    const double share =
        far == near ? 0 : kFarShare * (time - shot_.time(near)) / (shot_.time(far) - shot_.time(near));
    return std::lerp(row[near], row[far], static_cast<float>(share));
  }

  const Filmstrip& reference_;
  const Filmstrip& shot_;
  std::map<int, std::vector<float>> rows_;
};

// The reference's picture on the shot's, each without its black bars.
Homography wholeOnWhole(const Image& reference, const Image& shot, bool mirrored) {
  const Rectangle from = insideBars(reference);
  const Rectangle to = insideBars(shot);
  const double wide = (to.right - to.left) / (from.right - from.left) * (mirrored ? -1 : 1);
  const double high = (to.bottom - to.top) / (from.bottom - from.top);
  return Homography::scaling(wide, high, (mirrored ? to.right : to.left) - wide * from.left,
                             to.top - high * from.top);
}

// The best of all offsets near that of `line`.
ShotFit bestOffset(AlignedVideos& videos, const TimeMap& line, ShotFit best, float& along_line) {
  const double length = videos.query().duration();
  const double guess = line.reference - line.query;
  const Span starts = {std::max(0.0, guess - kFitReach),
                       std::min(videos.reference().duration() - length + kFitMargin, guess + kFitReach)};
  const LikenessTable table(videos, {starts.start, starts.end + length});
  along_line = std::max(along_line, table.along(line));
  for (int step = 0; starts.start + step * kFitStep <= starts.end; ++step) {
    const double start = starts.start + step * kFitStep;
    const float likeness = table.along({start, 0, 1});
    if (likeness <= best.correlation) continue;
    best.correlation = likeness;
    best.stretch.reference = {start, start + length};
    best.stretch.transform = videos.transform().m;
  }
  return best;
}

// The stored thumbnails of a fit, each with the shot's for its instant.
std::vector<FrameNumbers> framesOf(const Filmstrip& reference, const Filmstrip& shot, Span fitted) {
  std::vector<FrameNumbers> pairs;
  for (int stored = reference.nearest(fitted.start); stored <= reference.nearest(fitted.end); ++stored) {
    const double time = reference.time(stored) - fitted.start;
    if (time >= -kFitMargin && time <= shot.duration() + kFitMargin && !reference.blank(stored))
      pairs.push_back({stored, shot.nearest(time)});
  }
  return pairs;
}

}  // namespace

std::optional<ShotFit> fitAtPlainSpeed(const Filmstrip& reference, const Filmstrip& shot,
                                       const Stretch& found) {
  // Another speed has to leave this much less of the pictures unexplained, beyond what coding leaves.
  constexpr float kClearlyBetter = 0.7F;
  constexpr float kCodingLoss = 0.03F;
  constexpr int kRefiningRounds = 4;
  if (found.edits.negative) return std::nullopt;
  const double middle = (found.query.start + found.query.end) / 2;
  const TimeMap line{found.referenceTime(middle), middle, 1 / found.speed};
  const FrameNumbers anchor = {reference.nearest(line.reference), shot.nearest(middle)};
  if (reference.blank(anchor.reference) || shot.blank(anchor.query)) return std::nullopt;
  ShotFit best{found, 0};
  float as_found = 0;
  const auto tryTransform = [&](const Homography& transform) {
    std::optional<AlignedVideos> videos = AlignedVideos::make(reference, shot, transform, anchor);
    if (videos) best = bestOffset(*videos, line, best, as_found);
  };
  // A transform that was fitted at the wrong instant has taken in the camera's movement.
  tryTransform({found.transform});
  tryTransform(
      wholeOnWhole(reference.picture(anchor.reference), shot.picture(anchor.query), found.edits.mirrored));
  if (best.correlation == 0) return std::nullopt;
  const Homography start{best.stretch.transform};
  if (std::optional<AlignedVideos> videos = AlignedVideos::make(reference, shot, start, anchor))
    tryTransform(
        refineTransform(*videos, start, framesOf(reference, shot, best.stretch.reference), kRefiningRounds));
  if (1 - as_found + kCodingLoss < kClearlyBetter * (1 - best.correlation)) return std::nullopt;
  best.stretch.query = {0, shot.duration()};
  best.stretch.speed = 1;
  best.stretch.edits =
      editsOf({best.stretch.transform}, aspectAt(reference, anchor.reference), aspectAt(shot, anchor.query),
              insideBars(reference.picture(anchor.reference)), insideBars(shot.picture(anchor.query)));
  return best;
}

}  // namespace micc
