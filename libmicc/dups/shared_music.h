// Two talks over one piece of music have its peaks from end to end, and so match as a poor recode does.
#pragma once

#include <vector>

#include "libmicc/dups/ruling.h"

namespace micc {

// Makes an overlap of each pair of sound files that shares few peaks and whose waveforms the prover finds
// unlike, or has not yet compared.
void setSharedMusicApart(const std::vector<Content>& contents, Pairings& pairings, const Prover& prover);

}  // namespace micc
