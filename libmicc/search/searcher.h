// Finding the copies of a query among indexed videos. docs/search.md describes the stages.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "libmicc/index/index.h"
#include "libmicc/search/hits.h"
#include "libmicc/search/match.h"
#include "libmicc/search/options.h"
#include "libmicc/search/query.h"

namespace micc {

// Thread-safe. The answer does not depend on how the videos are shared out among the indexes.
class Searcher {
 public:
  // The indexes were all made with the vocabulary of `quantiser`, which must outlive the searcher.
  Searcher(std::vector<Index> indexes, const Quantiser& quantiser, const SearchOptions& options = {});
  ~Searcher();

  // Best first. Videos for which `wanted` returns false, such as the query's own file, are passed over. It
  // is asked once about each video that comes into question. With `source`, the indexes' postings are not
  // read.
  std::vector<Match> search(const Query& query, const std::function<bool(VideoId)>& wanted,
                            const NeighbourhoodSource& source = {}) const;

  // What a search for the stored video `own` finds, and what a search for each of those videos would find in
  // it: the check of the pictures is not symmetric. Only copies are given, and only the search for the longer
  // video if that leaves no doubt. `query` is its storedQuery().
  struct BothWays {
    VideoId other;
    std::optional<Match> forth;
    std::optional<Match> back;
  };
  std::vector<BothWays> searchBothWays(VideoId own, const Query& query,
                                       const std::function<bool(VideoId)>& wanted) const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace micc
