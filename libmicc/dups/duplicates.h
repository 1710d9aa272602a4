// Finding the groups of duplicates in a library: all that micc-dups does after indexing (docs/duplicates.md).
#pragma once

#include <cmath>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "libmicc/dups/group_history.h"
#include "libmicc/library/update.h"

namespace micc {

// Other files are treated as if the library did not have them. The ends are included.
struct FileFilter {
  double least_seconds = 0;
  double most_seconds = INFINITY;
  int64_t least_bytes = 0;
  int64_t most_bytes = INT64_MAX;
};

struct DuplicateOptions {
  // Only files by these names, as in Update::names. Without it, the whole library.
  std::optional<std::vector<std::string>> names;
  FileFilter filter;
  KeepOptions keep;
  bool overlaps = false;
  bool originals_first = false;  // see putOriginalsFirst()
  double least_score = 0;        // a pair whose best stretch has less is no pair
  UpdateOptions indexing;        // with `quick`, only the sketches that may have copies are filled in
};

struct Duplicates {
  std::vector<NumberedGroup> groups;
  std::map<ContentId, std::vector<NameRow>> names;  // all that were examined
  bool some_unreadable = false;                     // each has been reported
};

// Holds the library's lock, and stores there what it finds out.
Duplicates findDuplicates(const std::string& folder, const DuplicateOptions& options);

// Each group's head and every file in no group, in order, as far as they are present and unchanged.
std::vector<std::string> onePathEach(const Duplicates& found);

}  // namespace micc
