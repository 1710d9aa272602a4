// What a table of groups asks for, file by file.
#pragma once

#include <functional>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "libmicc/dups/group_row.h"

namespace micc {

// Paths are as a library has them.
class Decisions {
 public:
  // Refuses the whole table if a row cannot be read, or if two rows disagree about a file.
  explicit Decisions(Input& input);

  // One for each file, in the table's order.
  const std::vector<GroupRow>& rows() const { return rows_; }
  // Null if the table has no row for it.
  const GroupRow* find(const std::string& path) const;
  // Whether the table has a row for it, or names it as a reference.
  bool mentions(const std::string& path) const {
    return numbers_.contains(path) || references_.contains(path);
  }

  // Calls `take` until it returns true, for the others in the file's groups that the table keeps. The
  // reference comes first, and counts as kept if it has no row.
  void visitKeptBeside(const GroupRow& row, const std::function<bool(const std::string&)>& take) const;

 private:
  void add(const TableRecord& record);

  std::vector<GroupRow> rows_;
  std::map<std::string, size_t> numbers_;
  std::set<std::string> references_;
  std::map<std::string, std::vector<std::string>> groups_of_;
  std::map<std::string, std::vector<std::string>> kept_in_;
};

}  // namespace micc
