// Temporal Hough voting: frame pairs vote for the offset between the two videos' clocks. They vote in slots
// of eight keyframe intervals, which overlap by half, so that a recut or a change of speed still makes peaks.
#pragma once

#include "libmicc/search/candidates.h"

namespace micc {

// The peaks of each slot, as far as their first pair lies in `window`. The paper's variants, which end here,
// take the one peak of all the pairs.
std::vector<Seed> findSeeds(const Candidate& candidate, Span window, const SearchOptions& options);

}  // namespace micc
