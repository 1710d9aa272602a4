#include "libmicc/search/stretch.h"

#include <algorithm>
#include <cmath>

namespace micc {
namespace {

// Seconds by which a time map may be off: about one of the query's thumbnails.
constexpr double kLineError = 0.13;

// A time within the video. One that is at an end, as far as can be told, becomes that end.
double within(double time, const Filmstrip& video) {
  if (time < std::min(kLineError, video.duration() / 2)) return 0;
  return time > video.duration() - kLineError ? video.duration() : time;
}

// The query's time of a cut between `from`, which is inside the stretch, and `to`.
std::optional<double> findCut(AlignedVideos& videos, int from, double to) {
  // Frames across a cut keep less than this share of the correlation that frames within the shot have.
  constexpr float kCutCorrelation = 0.4F;
  constexpr float kMostAtCut = 0.35F;
  const Filmstrip& query = videos.query();
  const int last = query.nearest(to);
  const int direction = last > from ? 1 : -1;
  const auto likenessOfNext = [&](int frame) {
    if (std::min(frame, frame + direction) < 0 || std::max(frame, frame + direction) >= query.size())
      return 1.0F;
    if (query.blank(frame) && query.blank(frame + direction)) return 1.0F;
    return correlation(videos.queryDetail(frame), videos.queryDetail(frame + direction));
  };
  std::optional<double> cut;
  float at_cut = kMostAtCut;
  for (int frame = from; frame != last; frame += direction) {
    const float likeness = likenessOfNext(frame);
    // Violent motion also makes frames unlike, but not just two of them.
    const float around = std::min(likenessOfNext(frame - direction), likenessOfNext(frame + direction));
    if (likeness < kCutCorrelation * around && likeness < at_cut) {
      cut = (query.time(frame) + query.time(frame + direction)) / 2;
      at_cut = likeness;
    }
  }
  return cut;
}

struct End {
  double time;  // the query's
  bool at_cut;
};

// Where the stretch ends, going `step` thumbnails of the reference from its outermost
// sample.
End findEnd(AlignedVideos& videos, const TimeMap& line, const Sample& outermost, int step) {
  const Filmstrip& reference = videos.reference();
  const Filmstrip& query = videos.query();
  const double inside = line.toQuery(reference.time(outermost.frames.reference));
  const int direction = line.slope < 0 ? -step : step;
  const double videos_end =
      std::clamp(line.toQuery(step < 0 ? 0 : reference.duration()), 0.0, query.duration());
  const int next = outermost.frames.reference + step;
  const double outside =
      next >= 0 && next < reference.size() ? line.toQuery(reference.time(next)) : videos_end;
  const bool runs_to_the_end = (outside - videos_end) * direction >= -2 * kLineError;
  if (const auto cut = findCut(videos, outermost.frames.query,
                               runs_to_the_end ? videos_end : outside + direction * kLineError))
    return {*cut, true};
  return {runs_to_the_end ? videos_end : (inside + outside) / 2, false};
}

}  // namespace

Edits editsOf(const Homography& transform, double reference_aspect, double query_aspect,
              const Rectangle& reference, const Rectangle& query) {
  constexpr double kLeastTurn = 0.06;  // radians; less comes from filming a screen, or from error
  constexpr double kNearlyAll = 0.9;
  const auto [xx, xy, yx, yy] = jacobianInPixels(transform, reference_aspect, query_aspect);
  const bool mirrored = xx * yy - xy * yx < 0;
  const double flip = mirrored ? -1 : 1;
  return {.mirrored = mirrored,
          .rotated = std::abs(std::atan2(flip * yx - xy, flip * xx + yy)) > kLeastTurn,
          .cropped = shareInside(reference, transform) < kNearlyAll,
          .inset = shareInside(query, transform.inverse()) < kNearlyAll * kNearlyAll};
}

bool sceneGoesOn(AlignedVideos& videos, const Stretch& stretch) {
  constexpr double kBeyond = 1.5;  // seconds
  constexpr float kSameScene = 0.7F;
  const auto goesOn = [&](const Filmstrip& video, const Span& span, const auto& detailOf) {
    const double inward = std::min(kBeyond, span.length()) / 2;
    const auto alike = [&](double inside, double outside) {
      return outside >= 0 && outside <= video.duration() &&
             correlation(detailOf(video.nearest(inside)), detailOf(video.nearest(outside))) > kSameScene;
    };
    return alike(span.start + inward, span.start - kBeyond) || alike(span.end - inward, span.end + kBeyond);
  };
  return goesOn(videos.query(), stretch.query,
                [&](int frame) -> const Detail& { return videos.queryDetail(frame); }) ||
         goesOn(videos.reference(), stretch.reference,
                [&](int frame) -> const Detail& { return videos.referenceDetail(frame); });
}

DescribedStretch describeStretch(AlignedVideos& videos, const Trace& trace) {
  const Filmstrip& reference = videos.reference();
  const Filmstrip& query = videos.query();
  const std::span<const Sample> samples = trace.stretch();
  const double first = reference.time(samples.front().frames.reference);
  const double last = reference.time(samples.back().frames.reference);

  // A slope that moves the ends by less than the frames are apart is only error.
  TimeMap line = trace.line;
  const double plain = line.slope < 0 && first < last ? -1 : 1;
  if (std::abs(line.slope - plain) * (last - first) <
      std::max(0.4, query.spacingAt(samples.front().frames.query))) {
    line = {(first + last) / 2, line.toQuery((first + last) / 2), plain};
  }

  const std::array ends = {findEnd(videos, line, samples.front(), -1),
                           findEnd(videos, line, samples.back(), 1)};
  const auto spanIn = [](const Filmstrip& video, double one, double other) {
    return Span{within(std::min(one, other), video), within(std::max(one, other), video)};
  };
  return {{.query = spanIn(query, ends[0].time, ends[1].time),
           .reference = spanIn(reference, line.toReference(ends[0].time), line.toReference(ends[1].time)),
           .speed = 1 / line.slope,
           .edits = {},
           .transform = videos.transform().m},
          ends[0].at_cut + ends[1].at_cut};
}

}  // namespace micc
