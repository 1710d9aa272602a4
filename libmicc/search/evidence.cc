#include "libmicc/search/evidence.h"

#include <algorithm>

#include "libmicc/search/picture_check.h"
#include "libmicc/search/picture_shape.h"
#include "libmicc/search/verdict.h"

namespace micc {
namespace {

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

std::vector<Evidence> gatherEvidence(const Candidate& candidate, const Seed& seed, const Filmstrip& reference,
                                     const Filmstrip& query, bool try_whole_picture,
                                     const SearchOptions& options) {
  std::vector<Evidence> attempts = {{.stretch = stretchOfPairs(candidate, seed, reference, query)}};
  if (!options.runs(Stage::kGeometry)) {
    const size_t keyframes =
        std::min(query.entry().keyframe_times.size(), reference.entry().keyframe_times.size());
    attempts[0].cosine = seed.score / static_cast<double>(keyframes);
    return attempts;
  }
  const auto scoreOf = [&](uint32_t number) { return candidate.pairs[number].score; };
  const FramePair& strongest = candidate.pairs[std::ranges::max(seed.pairs, {}, scoreOf)];
  // Most seeds fail here, and are not worth decoding a thumbnail of the reference.
  const Geometry fitted =
      fitGeometry(candidate, seed, aspectAt(query, query.nearest(strongest.query_time)), reference.aspect());
  attempts[0].support = fitted.support;
  attempts[0].middle_support = fitted.middle_support;
  attempts[0].stretch.transform = fitted.transform.m;
  if (!options.runs(Stage::kPictures)) return attempts;

  const auto check = [&](const Geometry& geometry) {
    checkPictures(geometry, candidate.pairs[geometry.anchor], reference, query, options, attempts);
  };
  const double area = attempts[0].stretch.area();
  // A small inset has few features to give, so the best seeds are looked at on less.
  constexpr double kLeastInsetSupport = 4;
  const double least = try_whole_picture && area < kSmallInset ? kLeastInsetSupport : kLeastSupport;
  if (fitted.support >= least && area < 1 / kSmallestCrop) check(fitted);
  // Features of a pan also agree on a small shift at another time, so the pictures may lie better as they
  // are.
  const Geometry whole = wholePictureGeometry(candidate, seed, fitted);
  const double score = judge(bestOf(attempts, options), options).stretch.score;
  if (try_whole_picture && score < (whole.support > 0 ? kClearScore : kSimilarScore)) check(whole);
  return attempts;
}

}  // namespace micc
