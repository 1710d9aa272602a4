// Searching a library for its own videos, from what it has stored. Both functions commit as they go.
#pragma once

#include <set>
#include <vector>

#include "libmicc/io/work_limits.h"
#include "libmicc/library/library.h"
#include "libmicc/library/writer.h"

namespace micc {

// Where the work of micc-dups is done, and within what limits.
struct Workplace {
  WorkLimits limits;
  bool nodes = false;
};

// Searches for those of `contents` that this version of the search has not. Where many videos show the same
// footage, each is paired with only a few of the others: see missing_pairs.h.
void compareNewContents(const Library& library, const std::vector<ContentId>& contents,
                        const Workplace& place, LibraryWriter& writer);

// Searches for the first of each pair in the second alone.
void comparePairs(const Library& library, const std::set<ContentPair>& pairs, const Workplace& place,
                  LibraryWriter& writer);

}  // namespace micc
