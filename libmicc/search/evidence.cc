#include "libmicc/search/evidence.h"

#include <algorithm>
#include <cmath>

#include "libmicc/search/geometry.h"
#include "libmicc/search/stretch.h"
#include "libmicc/search/verdict.h"

namespace micc {
namespace {

// Two samplers can be this many seconds apart and still share most of their features.
constexpr double kAnchorReach = 0.8;
// Below this, pictures that have been lined up have nothing in common.
constexpr float kLeastCorrelation = 0.25F;
// A stretch that scores this needs no second attempt.
constexpr double kClearScore = 0.75;

// Two frames of the same instant, and how one lies on the other.
struct Anchor {
  FrameNumbers frames;
  Homography transform;
  float correlation = -1;
};

Anchor lineUp(AlignedVideos& videos, FrameNumbers frames, const Homography& start, int rounds) {
  const Homography transform = refineTransform(videos, videos.shifted(frames, start), {&frames, 1}, rounds);
  return {frames, transform,
          correlation(videos.referenceDetail(frames.reference), videos.queryDetail(frames.query, transform))};
}

// The query's frame that best shows the reference's, and how it lies. In a pan the features' transform
// hides an error of time as a shift, so neighbours are tried, each lined up afresh, while they improve.
std::optional<Anchor> findAnchor(AlignedVideos& videos, FrameNumbers frames) {
  const Filmstrip& query = videos.query();
  const int first = query.nearest(query.time(frames.query) - kAnchorReach);
  const int last = query.nearest(query.time(frames.query) + kAnchorReach);
  const Detail& base = videos.referenceDetail(frames.reference);
  float plain = correlation(base, videos.queryDetail(frames.query));
  for (int frame = first; frame <= last; ++frame) {
    const float value = correlation(base, videos.queryDetail(frame));
    if (value > plain) std::tie(plain, frames.query) = std::tuple(value, frame);
  }
  Anchor best = lineUp(videos, frames, videos.transform(), 3);
  if (best.correlation < kLeastCorrelation) return std::nullopt;
  for (const int direction : {1, -1}) {
    while (best.frames.query + direction >= first && best.frames.query + direction <= last) {
      const Anchor next =
          lineUp(videos, {frames.reference, best.frames.query + direction}, best.transform, 1);
      if (next.correlation <= best.correlation) break;
      best = next;
    }
  }
  return best;
}

// The pairs of frames on `line` around its reference time.
std::vector<FrameNumbers> pairsAlong(const AlignedVideos& videos, const TimeMap& line) {
  constexpr int kEachWay = 3;
  const Filmstrip& reference = videos.reference();
  const int middle = reference.nearest(line.reference);
  std::vector<FrameNumbers> pairs;
  for (int number = std::max(0, middle - kEachWay);
       number <= std::min(reference.size() - 1, middle + kEachWay); ++number) {
    if (const auto frame = queryFrameAt(videos.query(), line.toQuery(reference.time(number))))
      pairs.push_back({number, *frame});
  }
  return pairs;
}

// Whether frames along `line` need shifts of their own.
bool shakes(AlignedVideos& videos, const TimeMap& line) {
  constexpr double kShakePixels = 0.3;
  const std::vector<FrameNumbers> pairs = pairsAlong(videos, line);
  size_t shaken = 0;
  for (const FrameNumbers& pair : pairs) {
    const Point centre =
        (videos.transform().inverse() * videos.shifted(pair, videos.transform()))({0.5, 0.5});
    shaken += std::hypot((centre.x - 0.5) * videos.grid().width(),
                         (centre.y - 0.5) * videos.grid().height()) > kShakePixels;
  }
  return 2 * shaken > pairs.size();
}

std::optional<Evidence> follow(AlignedVideos& videos, const TimeMap& line, double support,
                               const SearchOptions& options) {
  Trace trace = traceLine(videos, line, options.runs(Stage::kMotion));
  if (trace.stretch().empty()) return std::nullopt;
  const Stretch stretch = describeStretch(videos, trace);
  return Evidence{.stretch = stretch,
                  .support = support,
                  .trace = std::move(trace),
                  .covers_a_video = coverAll(videos.reference().entry(), {stretch.reference}) ||
                                    coverAll(videos.query().entry(), {stretch.query}),
                  .scene_goes_on = sceneGoesOn(videos, stretch)};
}

double scoreOf(const std::optional<Evidence>& evidence, const SearchOptions& options) {
  return evidence ? judge(*evidence, options).stretch.score : 0;
}

// Compares about one thumbnail a second of the reference with the query's for the same instant. nullopt if
// the pictures are not alike.
std::optional<Evidence> comparePictures(const Filmstrip& whole_reference, const Filmstrip& query,
                                        const Homography& transform, FrameNumbers suggested, double support,
                                        const SearchOptions& options) {
  const Filmstrip reference = whole_reference.thinned(suggested.reference);
  suggested.reference = reference.nearest(whole_reference.time(suggested.reference));
  std::optional<AlignedVideos> videos = AlignedVideos::make(reference, query, transform, suggested);
  if (!videos) return std::nullopt;
  const std::optional<Anchor> anchor = findAnchor(*videos, suggested);
  if (!anchor) return std::nullopt;
  videos = AlignedVideos::make(reference, query, anchor->transform, anchor->frames);
  if (!videos) return std::nullopt;

  const TimeMap guess{reference.time(anchor->frames.reference), query.time(anchor->frames.query)};
  const TimeMap line = fitTimeMap(*videos, guess);
  const Homography pooled = refineTransform(*videos, anchor->transform, pairsAlong(*videos, line), 2);
  std::optional<AlignedVideos> rigid = AlignedVideos::make(reference, query, pooled, anchor->frames);
  std::optional<Evidence> best = rigid ? follow(*rigid, line, support, options) : std::nullopt;
  if (scoreOf(best, options) >= kClearScore || !shakes(*videos, guess)) return best;

  videos->stabilise(guess);
  const TimeMap stabilised_line = fitTimeMap(*videos, guess);
  videos->stabilise(stabilised_line);
  std::optional<Evidence> stabilised = follow(*videos, stabilised_line, support, options);
  return scoreOf(stabilised, options) > scoreOf(best, options) ? stabilised : best;
}

// The same, but the video that has thumbnails more often plays the query's part.
std::optional<Evidence> checkGeometry(const Geometry& geometry, const FramePair& anchor,
                                      const Filmstrip& reference, const Filmstrip& query,
                                      const SearchOptions& options) {
  const int in_reference = reference.nearest(anchor.reference_time);
  const int in_query = query.nearest(anchor.query_time);
  constexpr double kClearlyDenser = 0.8;
  const bool exchanged = reference.spacingAt(in_reference) < kClearlyDenser * query.spacingAt(in_query);
  std::optional<Evidence> evidence =
      exchanged ? comparePictures(query, reference, geometry.transform.inverse(), {in_query, in_reference},
                                  geometry.support, options)
                : comparePictures(reference, query, geometry.transform, {in_reference, in_query},
                                  geometry.support, options);
  if (!evidence) return std::nullopt;
  Stretch& stretch = evidence->stretch;
  if (exchanged) {
    std::swap(stretch.query, stretch.reference);
    stretch.speed = 1 / stretch.speed;
    stretch.transform = Homography{stretch.transform}.inverse().m;
  }
  stretch.edits = editsOf({stretch.transform}, reference.aspect(), query.aspect(),
                          insideBars(reference.picture(in_reference)), insideBars(query.picture(in_query)));
  return evidence;
}

// Where the seed's frame pairs alone put the footage.
Stretch stretchOfPairs(const Candidate& candidate, const Seed& seed, const Filmstrip& reference,
                       const Filmstrip& query) {
  // Strays that happen to lie on the line would stretch it.
  constexpr double kLeastShareOfBest = 0.2;
  double best = 0;
  for (const uint32_t number : seed.pairs) best = std::max<double>(best, candidate.pairs[number].score);
  Span span = {query.duration(), 0};
  for (const uint32_t number : seed.pairs) {
    const FramePair& pair = candidate.pairs[number];
    if (pair.score < kLeastShareOfBest * best) continue;
    span = {std::min(span.start, pair.query_time - candidate.interval / 2),
            std::max(span.end, pair.query_time + candidate.interval)};
  }
  const auto clamped = [&](double offset, const Filmstrip& video) {
    return Span{std::clamp(span.start + offset, 0.0, video.duration()),
                std::clamp(span.end + offset, 0.0, video.duration())};
  };
  return {.query = clamped(0, query),
          .reference = clamped(seed.offset, reference),
          .edits = {.mirrored = candidate.mirrored}};
}

}  // namespace

Evidence gatherEvidence(const Candidate& candidate, const Seed& seed, const Filmstrip& reference,
                        const Filmstrip& query, bool try_whole_picture, const SearchOptions& options) {
  Evidence best{.stretch = stretchOfPairs(candidate, seed, reference, query)};
  if (!options.runs(Stage::kGeometry)) {
    const size_t keyframes =
        std::min(query.entry().keyframe_times.size(), reference.entry().keyframe_times.size());
    best.cosine = seed.score / static_cast<double>(keyframes);
    return best;
  }
  const Geometry fitted = fitGeometry(candidate, seed, query.aspect(), reference.aspect());
  best.support = fitted.support;
  if (!options.runs(Stage::kPictures)) return best;

  const auto consider = [&](const Geometry& geometry) {
    std::optional<Evidence> evidence =
        checkGeometry(geometry, candidate.pairs[geometry.anchor], reference, query, options);
    if (evidence && scoreOf(evidence, options) > judge(best, options).stretch.score)
      best = std::move(*evidence);
  };
  if (fitted.support >= kLeastSupport) consider(fitted);
  if (try_whole_picture && judge(best, options).stretch.score < kSimilarScore)
    consider(wholePictureGeometry(candidate, seed));
  return best;
}

}  // namespace micc
