// Searching a library for some of its own videos. It needs no catalogue, so that it can run anywhere.
#pragma once

#include <algorithm>
#include <functional>
#include <set>
#include <span>
#include <utility>
#include <vector>

#include "libmicc/io/work_limits.h"
#include "libmicc/search/searcher.h"
#include "libmicc/search/self_join.h"

namespace micc {

// What the catalogue says of a library's videos. The lists are in order.
struct SearchScope {
  std::vector<VideoId> forgotten = {};
  std::vector<VideoId> sketches = {};  // too sparse to be judged
  // All that are searched for in the whole library, here or elsewhere. Two of them meet in the later one's
  // search.
  std::vector<VideoId> newcomers = {};
  std::set<std::pair<VideoId, VideoId>> paired =
      {};  // a newcomer, and a video that it needs no comparison with

  bool isForgotten(VideoId video) const { return std::ranges::binary_search(forgotten, video); }
  bool isComparable(VideoId video) const {
    return !isForgotten(video) && !std::ranges::binary_search(sketches, video);
  }
};

// For the Searcher of a StoredSearch.
SearchOptions storedSearchOptions();

// What it finds for a query does not depend on which others it is given.
class StoredSearch {
 public:
  // Looks all the queries up, which are in order of video. The arguments must outlive it.
  StoredSearch(const Searcher& searcher, const SearchScope& scope, std::span<const JoinQuery> queries,
               const WorkLimits& limits);

  // Calls take(number, what was found) for the queries from `begin` up to `end`, in order.
  void search(size_t begin, size_t end,
              const std::function<void(size_t, std::vector<Searcher::BothWays>)>& take) const;

 private:
  std::vector<Searcher::BothWays> search(size_t number) const;

  const Searcher& searcher_;
  const SearchScope& scope_;
  std::span<const JoinQuery> queries_;
  SelfJoin join_;
};

}  // namespace micc
