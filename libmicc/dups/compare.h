// Searching a library for its own videos, from what it has stored.
#pragma once

#include <vector>

#include "libmicc/io/work_limits.h"
#include "libmicc/library/library.h"
#include "libmicc/library/writer.h"

namespace micc {

// Searches for those of `contents` that this version of the search has not, and commits as it goes. Reads as
// many videos at a time as suit the memory.
void compareNewContents(const Library& library, const std::vector<ContentId>& contents,
                        const WorkLimits& limits, LibraryWriter& writer);

}  // namespace micc
