#include "libmicc/search/join_plan.h"

#include <algorithm>

namespace micc {

JoinPlan::JoinPlan(const Collection& collection, std::span<const JoinQuery> queries,
                   const ReferenceFilter& live, std::span<const VideoId> elsewhere)
    : live_(live) {
  std::vector<uint32_t> first_videos;
  for (uint32_t number = 0; number < collection.indexes().size(); ++number) {
    const Index& index = collection.indexes()[number];
    first_videos.push_back(ids_.size());
    for (uint32_t video = 0; video < index.videoCount(); ++video) {
      first_keyframes_.push_back(video_of_.size());
      video_of_.resize(collection.firstKeyframe(number) + index.firstKeyframe(video + 1), ids_.size());
      ids_.push_back({number, video});
    }
  }
  first_keyframes_.push_back(video_of_.size());
  liveness_ = std::vector<std::atomic<Liveness>>(ids_.size());
  asked_of_.assign(ids_.size(), kNotAsked);
  const auto numberOf = [&](VideoId id) { return first_videos[id.index] + id.video; };
  for (size_t query = 0; query < queries.size(); ++query) asked_of_[numberOf(queries[query].video)] = query;
  size_t only_queries = ids_.size();  // from here on
  const auto isQuery = [&](size_t video) {
    return asked_of_[video] != kNotAsked || std::ranges::binary_search(elsewhere, ids_[video]);
  };
  while (only_queries > 0 && isQuery(only_queries - 1)) --only_queries;
  uint32_t own = 0;
  for (const auto& [video, partners] : queries) {
    const auto [begin, end] = keyframesOf(numberOf(video));
    Asked& asked = asked_.emplace_back(Asked{begin, own, {}});
    own += end - begin;
    for (const VideoId partner : partners) asked.ranges.push_back(keyframesOf(numberOf(partner)));
    if (partners.empty()) asked.ranges = {{0, begin}, {end, first_keyframes_[only_queries]}};
  }
}

}  // namespace micc
