#include "libmicc/tidy/decisions.h"

#include "libmicc/library/library_file.h"

namespace micc {

Decisions::Decisions(Input& input) {
  readTableRecords(input, {{"group", "keep", "path"}}, "micc-dups",
                   [&](size_t, const TableRecord& record) { add(record); });
}

void Decisions::add(const TableRecord& record) {
  GroupRow row = readGroupRow(record);
  if (row.path.find('\0') != std::string::npos) record.fail("path", "no file has such a name");
  row.path = libraryPath(row.path);
  if (!row.reference.empty()) references_.insert(row.reference = libraryPath(row.reference));
  groups_of_[row.path].push_back(row.group);
  if (row.keep) kept_in_[row.group].push_back(row.path);
  const auto [place, is_new] = numbers_.try_emplace(row.path, rows_.size());
  if (is_new) return rows_.push_back(std::move(row));
  GroupRow& first = rows_[place->second];
  if (first.keep != row.keep) record.fail("keep", "an earlier row says the opposite of " + row.path);
  if (first.hash != row.hash) record.fail("hash", "an earlier row has another for " + row.path);
  if (first.choice == UserChoice::kNone) first.choice = row.choice;
}

const GroupRow* Decisions::find(const std::string& path) const {
  const auto found = numbers_.find(path);
  return found == numbers_.end() ? nullptr : &rows_[found->second];
}

void Decisions::visitKeptBeside(const GroupRow& row,
                                const std::function<bool(const std::string&)>& take) const {
  const GroupRow* reference = find(row.reference);
  if (!row.reference.empty() && row.reference != row.path && (!reference || reference->keep) &&
      take(row.reference))
    return;
  for (const std::string& group : groups_of_.at(row.path)) {
    const auto kept = kept_in_.find(group);
    if (kept == kept_in_.end()) continue;
    for (const std::string& path : kept->second) {
      if (path != row.path && path != row.reference && take(path)) return;
    }
  }
}

}  // namespace micc
