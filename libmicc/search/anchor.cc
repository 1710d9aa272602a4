#include "libmicc/search/anchor.h"

#include <algorithm>

#include "libmicc/search/trace.h"

namespace micc {
namespace {

// Two samplers can be this many seconds apart and still share most of their features.
constexpr double kAnchorReach = 0.8;
// Pictures that are this alike are of the same instant, or of a scene in which that does not matter.
constexpr float kSameInstant = 0.95F;
// Pictures that are less alike before they are lined up will not become alike.
constexpr float kWorthFollowing = 0.2F;

Anchor anchorAt(AlignedVideos& videos, FrameNumbers frames, const Homography& transform) {
  return {frames, transform,
          correlation(videos.referenceDetail(frames.reference), videos.queryDetail(frames.query, transform))};
}

// A few bright stickers can drown the correlation of a faint picture, but they cover only their own blocks.
double likenessAt(AlignedVideos& videos, const Anchor& anchor) {
  const Detail& base = videos.referenceDetail(anchor.frames.reference);
  const Detail laid = videos.queryDetail(anchor.frames.query, anchor.transform);
  if (base.empty() || laid.empty()) return 0;
  return compareAppearance(videos.grid(), base, laid, videos.blocksOutside(anchor.frames.query)).likeness;
}

// The query's frame that best shows the reference's, and how it lies. In a pan, the features' transform hides
// an error of time as a shift, so the neighbouring frames are tried too, each with a shift of its own.
Anchor anchorNear(AlignedVideos& videos, FrameNumbers frames) {
  // A pan is followed until the pictures are this much less alike than the best.
  constexpr float kPastTheBest = 0.1F;
  const Filmstrip& query = videos.query();
  const int first = query.nearest(query.time(frames.query) - kAnchorReach);
  const int last = query.nearest(query.time(frames.query) + kAnchorReach);
  const Detail& base = videos.referenceDetail(frames.reference);
  Anchor start{frames, videos.transform()};
  for (int frame = first; frame <= last; ++frame) {
    const float value = correlation(base, videos.queryDetail(frame));
    if (value > start.correlation) std::tie(start.correlation, start.frames.query) = std::tuple(value, frame);
  }
  start = anchorAt(videos, start.frames, videos.shifted(start.frames, start.transform));
  Anchor best = start;
  for (const int direction : {1, -1}) {
    for (Anchor next = start; best.correlation > kWorthFollowing && best.correlation < kSameInstant &&
                              next.correlation > best.correlation - kPastTheBest;) {
      if (next.frames.query += direction; next.frames.query < first || next.frames.query > last) break;
      next = anchorAt(videos, next.frames, videos.shifted(next.frames, next.transform));
      if (next.correlation > best.correlation) best = next;
    }
  }
  return best;
}

}  // namespace

std::optional<Anchor> findAnchor(AlignedVideos& videos, FrameNumbers frames) {
  const Filmstrip& reference = videos.reference();
  const Filmstrip& query = videos.query();
  Anchor best = anchorNear(videos, frames);
  // Near an end of the query, the reference's frame may have been cut off. Then the next one fits better.
  const double time = query.time(best.frames.query);
  const int next = frames.reference + (time < query.duration() / 2 ? 1 : -1);
  if (best.correlation > kWorthFollowing && best.correlation < kSameInstant &&
      std::min(time, query.duration() - time) < kAnchorReach && next >= 0 && next < reference.size()) {
    const double step = reference.time(next) - reference.time(frames.reference);
    const Anchor other = anchorNear(videos, {next, query.nearest(time + step)});
    if (other.correlation > best.correlation) best = other;
  }
  best = anchorAt(videos, best.frames, refineTransform(videos, best.transform, {&best.frames, 1}, 3));
  const bool alike = best.correlation >= kLeastCorrelation || likenessAt(videos, best) >= kLeastLikeness;
  return alike ? std::optional(best) : std::nullopt;
}

}  // namespace micc
