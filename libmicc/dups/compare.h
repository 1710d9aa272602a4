// Searching a library for its own videos, from what it has stored. Nothing is decoded.
#pragma once

#include <vector>

#include "libmicc/library/library.h"
#include "libmicc/library/writer.h"

namespace micc {

// Searches for those of `contents` that this version of the search has not, and commits as it goes. Reads as
// many videos at a time as suit `memory` bytes.
void compareNewContents(const Library& library, const std::vector<ContentId>& contents, int64_t memory,
                        LibraryWriter& writer);

}  // namespace micc
