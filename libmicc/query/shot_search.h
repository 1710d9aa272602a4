// Searching for each shot of a query by itself. A short shot then does not compete with its neighbours for
// votes, and no stretch runs on past a cut.
#pragma once

#include <vector>

#include "libmicc/query/timeline.h"
#include "libmicc/search/searcher.h"

namespace micc {

// Seconds between the keyframes of such a query, so that a shot of 0.8 s has two or three.
constexpr double kShotKeyframeInterval = 1.0 / 3;

// As arrangeTimeline() gives them. The searcher must give a ranking, with its near misses.
std::vector<SourcedSpan> findTimeline(const Searcher& searcher, const Query& query, const Shots& shots,
                                      const ReferenceFilter& wanted);

}  // namespace micc
