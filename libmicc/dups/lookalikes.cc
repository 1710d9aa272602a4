#include "libmicc/dups/lookalikes.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <set>

#include "libmicc/io/parallel.h"
#include "libmicc/search/anchor.h"
#include "libmicc/search/geometry.h"
#include "libmicc/search/query.h"
#include "libmicc/search/searcher.h"
#include "libmicc/search/self_join.h"

namespace micc {
namespace {

// Two keyframes are taken to be of one shot if some features agree and their thumbnails are nearly the same,
// or if more agree and the thumbnails are somewhat alike. A false alarm costs only time.
struct Likeness {
  double support;
  double middle_support;  // logos and banners lie at the edges
  float correlation;
};
constexpr double kLeastShotSupport = 5;
constexpr std::array<Likeness, 3> kSameShot = {
    {{kLeastShotSupport, 0, 0.88F}, {kLeastShotSupport, 2.5, 0.6F}, {7, 4, 0.4F}}};

// A video of over this many seconds must have a like keyframe for each so many, between its titles and its
// credits. That is one keyframe in twenty.
constexpr double kSecondsPerLikeKeyframe = 400;
constexpr double kTitlesShare = 0.1;

bool showSameShot(const Candidate& candidate, uint32_t number, const Filmstrip& query,
                  const Filmstrip& reference) {
  const Geometry geometry = fitGeometry(candidate, {.pairs = {number}}, query.aspect(), reference.aspect());
  if (geometry.support < kLeastShotSupport) return false;
  const FramePair& pair = candidate.pairs[number];
  const FrameNumbers frames{reference.nearest(pair.reference_time), query.nearest(pair.query_time)};
  std::optional<AlignedVideos> videos = AlignedVideos::make(reference, query, geometry.transform, frames);
  if (!videos) return false;
  const float correlation = findAnchor(*videos, frames).value_or(Anchor()).correlation;
  const bool inset = isSmallInset(std::abs(geometry.transform.areaScale({0.5, 0.5})));
  const auto reaches = [&](const Likeness& least) {
    return correlation >= least.correlation && geometry.support >= least.support &&
           (inset || geometry.middle_support >= least.middle_support);
  };
  return std::ranges::any_of(kSameShot, reaches);
}

// The videos that look like `own`.
std::vector<VideoId> lookalikesOf(const SearchContext& context, VideoId own, const HitSource& hits,
                                  bool overlaps) {
  const Filmstrip query = context.collection.filmstrip(own);
  std::map<VideoId, std::set<double>> like_keyframes;
  std::set<VideoId> found;
  for (const Span window : windowsOf(query.entry(), context.options)) {
    for (const Candidate& candidate : findCandidates(context, query.entry(), window, hits)) {
      if (found.contains(candidate.reference)) continue;
      const Filmstrip reference = context.collection.filmstrip(candidate.reference);
      const bool query_is_shorter = query.duration() <= reference.duration();
      const double shorter = std::min(query.duration(), reference.duration());
      const bool any_will_do = overlaps || shorter <= kSecondsPerLikeKeyframe;
      for (uint32_t number = 0; number < candidate.pairs.size() && !found.contains(candidate.reference);
           ++number) {
        const FramePair& pair = candidate.pairs[number];
        const double place = (query_is_shorter ? pair.query_time : pair.reference_time) / shorter;
        if (!any_will_do && std::min(place, 1 - place) < kTitlesShare) continue;
        if (!showSameShot(candidate, number, query, reference)) continue;
        std::set<double>& times = like_keyframes[candidate.reference];
        times.insert(pair.query_time);
        if (any_will_do || static_cast<double>(times.size()) >= shorter / kSecondsPerLikeKeyframe)
          found.insert(candidate.reference);
      }
    }
  }
  return {found.begin(), found.end()};
}

}  // namespace

std::vector<ContentId> findLookalikes(const Library& library, const std::vector<ContentId>& contents,
                                      bool overlaps, const WorkLimits& limits) {
  const auto isWanted = [&](ContentId content) { return std::ranges::binary_search(contents, content); };
  std::map<VideoId, ContentId> sketches;
  for (const ContentId content : library.catalogue().sketches()) {
    if (isWanted(content)) sketches.emplace(library.video(content).value(), content);
  }
  if (sketches.empty()) return {};
  std::vector<JoinQuery> queries;
  queries.reserve(sketches.size());
  for (const auto& [video, content] : sketches) queries.push_back({video});

  const Quantiser quantiser(library.vocabulary(), {.device = Device::kCpu}, 0);
  const Searcher searcher(library.segments(), quantiser);
  const SelfJoin join(
      searcher.context(), queries,
      [&](VideoId video) { return isWanted(library.content(video).value_or(kNoContent)); },
      limits.memory / 2);
  std::set<ContentId> found;
  pipelineOver(
      queries,
      [&](const JoinQuery& query) {
        const VideoId own = query.video;
        const size_t number = &query - queries.data();
        std::vector<VideoId> alike = lookalikesOf(searcher.context(), own, join.hitsOf(number), overlaps);
        if (!alike.empty()) alike.push_back(own);
        return alike;
      },
      [&](const std::vector<VideoId>& alike) {
        for (const VideoId video : alike) {
          if (sketches.contains(video)) found.insert(sketches.at(video));
        }
      });
  return {found.begin(), found.end()};
}

}  // namespace micc
