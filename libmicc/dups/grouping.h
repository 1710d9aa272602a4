// From matching pairs to groups, each with a file to keep. Reads nothing itself, but asks a Prover. The
// groups are final once the prover has known every answer, and no pair is missing.
#pragma once

#include <vector>

#include "libmicc/dups/group_maker.h"
#include "libmicc/dups/missing_pairs.h"

namespace micc {

// The search can lose a plain copy on the way, and call it an overlap. Where most of a video matched and the
// rest would fit, the prover decides, and the pairing becomes an excerpt or a duplicate.
void completeOverlaps(const std::vector<Content>& contents, Pairings& pairings, const Prover& prover);

// No file is in two groups. `pairings` may speak of other contents too.
std::vector<DuplicateGroup> groupCopies(const std::vector<Content>& contents, const Pairings& pairings,
                                        MissingPairs& missing, bool excerpts, const Prover& prover);

// A further group for each segment that kept files share, unless all of them are in one of `groups`. All its
// members are kept.
std::vector<DuplicateGroup> groupOverlaps(const std::vector<Content>& contents, const Pairings& pairings,
                                          const std::vector<DuplicateGroup>& groups);

}  // namespace micc
