// Carrying a copy on through footage that moves too fast for thumbnails of nearby instants to look alike.
// Features still match there.
#pragma once

#include "libmicc/search/verdict.h"

namespace micc {

// Moves each end over the query's keyframes whose best frame pair is a strong one on the copy's time line. It
// leaves alone what is no copy, is still, or is mirrored otherwise than the candidate.
void extendByFramePairs(Verdict& verdict, const Candidate& candidate, double reference_duration,
                        double query_duration);

}  // namespace micc
