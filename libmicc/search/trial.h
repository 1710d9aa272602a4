// One trial: the evidence on a seed, and the verdict on that.
#pragma once

#include <vector>

#include "libmicc/search/rows.h"

namespace micc {

struct TrialResult {
  Verdict verdict;
  std::vector<Evidence> attempts;
  bool depends_on_others = false;  // of the collection's videos than the reference
};

// `reference` is the candidate's, in `collection`. `sound` is the query's, and is only copied.
TrialResult runTrial(const Collection& collection, const Candidate& candidate, const Seed& seed,
                     const Filmstrip& reference, const Filmstrip& query, const Soundtrack& sound,
                     bool try_whole_picture, const SearchOptions& options);

}  // namespace micc
