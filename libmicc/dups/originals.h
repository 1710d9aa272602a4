// Which file should represent a group in a dataset. Reads nothing itself, but asks a Prover.
#pragma once

#include <vector>

#include "libmicc/dups/grouping.h"

namespace micc {

// Takes out the pairings of a still image with a video. A video does not represent a photo that it shows:
// that of a Live Photo has a fraction of its pixels.
void setPhotosApart(const std::vector<Content>& contents, Pairings& pairings);

// A head is the most complete copy, so it may be one that was wrapped in titles or adverts. A cut cannot have
// a better picture than its source. So if a member that fills most of the head has one, the head was made
// from it, and the best copy of that member is put first. The members' reasons then no longer fit.
void putOriginalsFirst(std::vector<DuplicateGroup>& groups, const std::vector<Content>& contents,
                       const Pairings& pairings, const Prover& prover);

}  // namespace micc
