#include "libmicc/dups/group_row.h"

namespace micc {
namespace {

bool yesOrNo(const TableRecord& record, std::string_view column) {
  const std::string word = record.word(column);
  if (word != "yes" && word != "no") record.fail(column, "it must be yes or no");
  return word == "yes";
}

UserChoice choiceIn(const TableRecord& record, const GroupRow& row) {
  const std::string word = record.word("choice");
  if (word.empty() && row.keep != row.redundant) return UserChoice::kNone;
  if (word.empty()) return row.keep ? UserChoice::kKeep : UserChoice::kDrop;
  if (word != "keep" && word != "not_a_duplicate")
    record.fail("choice", "it must be empty, 'keep' or 'not a duplicate'");
  if (!row.keep) record.fail("choice", "then keep must be yes");
  return word == "keep" ? UserChoice::kKeep : UserChoice::kNotDuplicate;
}

}  // namespace

GroupRow readGroupRow(const TableRecord& record) {
  const bool keep = yesOrNo(record, "keep");
  record.required("group");
  GroupRow row{record.word("group"), std::string(record.required("path")),
               std::string(record.text("reference")), keep,
               record.word("redundant").empty() ? !keep : yesOrNo(record, "redundant")};
  row.choice = choiceIn(record, row);
  row.hash = hashFromText(record.word("hash"));
  if (!row.hash && !record.word("hash").empty()) record.fail("hash", "it must be as micc-dups wrote it");
  return row;
}

}  // namespace micc
