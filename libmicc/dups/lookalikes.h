// Which sketches of a quick pass may have copies. Only those are worth indexing in full.
#pragma once

#include <vector>

#include "libmicc/io/work_limits.h"
#include "libmicc/library/library.h"

namespace micc {

// Those of the sketches among `contents` that look like another of `contents`, which are in order. Without
// `overlaps`, long videos must look alike in more than their titles and credits.
std::vector<ContentId> findLookalikes(const Library& library, const std::vector<ContentId>& contents,
                                      bool overlaps, const WorkLimits& limits);

}  // namespace micc
