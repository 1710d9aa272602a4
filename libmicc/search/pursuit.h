// One query's way through the funnel, from its pairs of keyframes on.
#pragma once

#include <functional>
#include <span>
#include <vector>

#include "libmicc/search/filmstrip.h"
#include "libmicc/search/frame_pairs.h"

namespace micc {

struct Pursuit {
  const Collection& collection;
  const SearchOptions& options;
  const Filmstrip& query;
  size_t words_per_feature;
  const std::function<bool(VideoId)>& wanted;  // as for Searcher::search()
};

// A match for each video that was looked into, copy or not, best first. With `top`, exactly that many.
std::vector<Match> pursuePairs(const Pursuit& pursuit, std::span<const FramePair> pairs);

// From this score on, a match had enough features for its pictures to be compared.
double leastComparedScore();

}  // namespace micc
