// Printing groups of duplicates.
#pragma once

#include <string>
#include <vector>

#include "libmicc/dups/group_history.h"
#include "libmicc/io/table.h"

namespace micc {

// An aligned table has only the columns that fit a terminal.
void writeGroupTable(const std::vector<NumberedGroup>& groups, TableFormat format, Output& output);

// The files that are not kept.
std::vector<std::string> redundantPaths(const std::vector<NumberedGroup>& groups);

// Each is followed by `terminator`. If that is a newline, a name that holds one is left out with a message,
// since its halves would be taken for other files.
void writePaths(const std::vector<std::string>& paths, char terminator, Output& output);

// Such as "3 groups; deleting 4 redundant files would free 1.2 GB", after a line for each folder that is a
// copy as a whole.
std::vector<std::string> summariseGroups(const std::vector<NumberedGroup>& groups);

}  // namespace micc
