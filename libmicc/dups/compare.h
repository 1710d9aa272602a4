// Searching a library for its own videos, from what it has stored. Nothing is decoded.
#pragma once

#include <vector>

#include "libmicc/dups/ledger.h"
#include "libmicc/library/library.h"

namespace micc {

// Searches for those of `contents` that have not been searched for, and commits as it goes. Reads as
// many videos at a time as suit `memory` bytes.
void compareNewContents(const Library& library, const std::vector<ContentId>& contents, int64_t memory,
                        Ledger& ledger);

}  // namespace micc
