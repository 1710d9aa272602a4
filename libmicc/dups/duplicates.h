// Finding the groups of duplicates in a library: all that micc-dups does after indexing (docs/duplicates.md).
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "libmicc/dups/grouping.h"
#include "libmicc/io/work_limits.h"
#include "libmicc/library/write_lock.h"

namespace micc {

struct DuplicateOptions {
  // Only files by these names, as in Update::names. Without it, the whole library.
  std::optional<std::vector<std::string>> names;
  KeepOptions keep;
  bool overlaps = false;
  double least_score = 0;  // a pair whose best stretch has less is no pair
  WorkLimits limits;
  IfLocked if_locked = IfLocked::kWait;
};

struct Duplicates {
  std::vector<DuplicateGroup> groups;
  bool some_unreadable = false;  // each has been reported
};

// Holds the library's lock, and stores there what it finds out.
Duplicates findDuplicates(const std::string& folder, const DuplicateOptions& options);

}  // namespace micc
