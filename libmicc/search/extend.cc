#include "libmicc/search/extend.h"

#include <algorithm>
#include <cmath>

namespace micc {
namespace {

// Seconds: how far a frame pair may lie from the line, and from the last one that carried the stretch on.
constexpr double kOffLine = 1.1;
constexpr double kLongestSilence = 2.6;
// A keyframe stands for about this many seconds on either side.
constexpr double kKeyframeReach = 0.5;
// This near the end of a video, there is no further keyframe to ask.
constexpr double kLastKeyframeReach = 1.5;
// A strong frame pair has this many features, and this share of the score of the stretch's median keyframe.
constexpr size_t kStrongFeatures = 6;
constexpr double kStrongShare = 0.08;

// The best frame pair of each keyframe of the query between two times.
std::vector<const FramePair*> bestPairs(const std::vector<FramePair>& pairs, double from, double to) {
  std::vector<const FramePair*> best;
  for (auto pair = std::ranges::lower_bound(pairs, from, {}, &FramePair::query_time);
       pair != pairs.end() && pair->query_time <= to; ++pair) {
    if (best.empty() || best.back()->query_time != pair->query_time) best.push_back(&*pair);
    if (pair->score > best.back()->score) best.back() = &*pair;
  }
  return best;
}

}  // namespace

void extendByFramePairs(Verdict& verdict, const Candidate& candidate, double reference_duration,
                        double query_duration) {
  Stretch& stretch = verdict.stretch;
  if (stretch.score < kCopyScore || verdict.still || stretch.edits.mirrored != candidate.mirrored) return;
  std::vector<const FramePair*> inside = bestPairs(candidate.pairs, stretch.query.start, stretch.query.end);
  if (inside.empty()) return;
  const auto median = inside.begin() + static_cast<ptrdiff_t>(inside.size() / 2);
  std::ranges::nth_element(inside, median, {}, &FramePair::score);
  const double strong = kStrongShare * (*median)->score;

  const auto extend = [&](double& query_end, double& reference_end, int direction) {
    // All in seconds of the query beyond the end.
    const double room = direction < 0 ? std::min(query_end, reference_end / stretch.speed)
                                      : std::min(query_duration - query_end,
                                                 (reference_duration - reference_end) / stretch.speed);
    const auto carriesOn = [&](const FramePair& pair) {
      return pair.score >= strong && pair.correspondences.size() >= kStrongFeatures &&
             std::abs(pair.reference_time - reference_end - (pair.query_time - query_end) * stretch.speed) <=
                 kOffLine;
    };
    double reached = 0;
    for (double before = -1; reached > before;) {
      before = reached;
      const double near = query_end + direction * reached;
      const double far = near + direction * kLongestSilence;
      for (const FramePair* pair : bestPairs(candidate.pairs, std::min(near, far), std::max(near, far))) {
        if (carriesOn(*pair)) reached = std::max(reached, (pair->query_time - query_end) * direction);
      }
    }
    // A keyframe at the very end says nothing against a cut that was found there.
    if (reached < kKeyframeReach / 2) return;
    const double gain = room - reached <= kLastKeyframeReach ? room : reached + kKeyframeReach;
    query_end += direction * gain;
    reference_end += direction * gain * stretch.speed;
  };
  extend(stretch.query.start, stretch.reference.start, -1);
  extend(stretch.query.end, stretch.reference.end, 1);
  for (double* start : {&stretch.query.start, &stretch.reference.start}) *start = std::max(*start, 0.0);
}

}  // namespace micc
