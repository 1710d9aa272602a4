// What a library remembers of groups from one run to the next: their numbers, and which it has announced.
#pragma once

#include <cstdint>
#include <map>
#include <vector>

#include "libmicc/dups/group_maker.h"
#include "libmicc/library/writer.h"

namespace micc {

struct NumberedGroup {
  int64_t number = 0;
  DuplicateGroup members;
};

// A group gets the number that most of its contents have had, unless another group has a better claim to it.
// Groups of overlaps have numbers of their own. Fills in the members' hashes. The caller then commits.
std::vector<NumberedGroup> numberGroups(std::vector<DuplicateGroup> groups, bool overlaps,
                                        Catalogue& catalogue);

// Those whose files, bytes or choices are not as they were announced.
std::vector<NumberedGroup> unannouncedGroups(const std::vector<NumberedGroup>& groups,
                                             const Catalogue& catalogue);

// `groups` are all that there are among the `examined` names. They replace what was announced of those names,
// and of no others, so runs on different folders do not disturb each other. Commits.
void announceGroups(const std::vector<NumberedGroup>& groups,
                    const std::map<ContentId, std::vector<NameRow>>& examined, LibraryWriter& writer);

}  // namespace micc
