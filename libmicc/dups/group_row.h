// A row of the table of micc-dups as it comes back, perhaps edited, or of the decisions saved from a report.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "libmicc/io/table_reader.h"
#include "libmicc/library/digest.h"

namespace micc {

// Where the user departs from the advice, or wants it to last.
enum class UserChoice { kNone, kKeep, kDrop, kNotDuplicate };

struct GroupRow {
  std::string group;
  std::string path;
  std::string reference;  // may be empty
  bool keep = true;
  bool redundant = false;  // what micc-dups found. Without that column, the opposite of `keep`
  UserChoice choice = UserChoice::kNone;
  std::optional<ContentHash> hash = {};
};

// The record must have the columns group, keep and path.
GroupRow readGroupRow(const TableRecord& record);

}  // namespace micc
