#include "libmicc/query/answer_table.h"

#include <algorithm>
#include <array>

#include "libmicc/io/error.h"

namespace micc {
namespace {

std::vector<std::string> withOutcomeColumns(std::vector<std::string> columns, bool outcomes) {
  if (outcomes) columns.insert(columns.end(), {"outcome", "cause"});
  return columns;
}

}  // namespace

AnswerTable::AnswerTable(Output& output, TableFormat format, std::vector<std::string> columns, bool outcomes)
    : outcomes_(outcomes),
      match_columns_(columns.size()),
      table_(output, format, withOutcomeColumns(std::move(columns), outcomes)) {}

void AnswerTable::add(const Answer& answer) {
  for (const std::string* message : {&answer.fault, &answer.lack}) {
    if (!message->empty()) report(answer.name + ": " + *message);
  }
  const std::string& cause = answer.fault.empty() ? answer.lack : answer.fault;
  if (!answer.read && cause.empty()) return;
  const Outcome outcome = answer.has_copy ? Outcome::kCopy
                          : cause.empty() ? Outcome::kNone
                                          : Outcome::kUnjudged;
  counts_.answered += answer.read;
  counts_.unreadable += !answer.fault.empty();
  counts_.with_copy += outcome == Outcome::kCopy;
  counts_.unjudged += outcome == Outcome::kUnjudged;
  for (std::vector<Cell> row : answer.rows) {
    if (outcomes_) row.resize(row.size() + 2);
    table_.row(row);
  }
  joint_ = std::max(joint_.value_or(outcome), outcome);
  last_query_ = answer.name;
  writeOutcome(answer.name, outcome, cause);
  if (outcomes_ || !answer.rows.empty()) table_.flush();
}

void AnswerTable::endName(const std::string& name) {
  if (!joint_) {
    writeOutcome(name, Outcome::kUnjudged, "it holds nothing to compare");
  } else if (last_query_ != name) {
    writeOutcome(name, *joint_, *joint_ == Outcome::kUnjudged ? "some of its files could not be judged" : "");
  }
  joint_.reset();
  if (outcomes_) table_.flush();
}

void AnswerTable::writeOutcome(const std::string& name, Outcome outcome, const std::string& cause) {
  if (!outcomes_) return;
  constexpr std::array kWords = {"none", "unjudged", "copy"};
  std::vector<Cell> row(match_columns_);
  row[0] = name;
  row.insert(row.end(), {std::string(kWords.at(static_cast<size_t>(outcome))), cause});
  table_.row(row);
}

void AnswerTable::flush() {
  table_.finish();
  table_.flush();
}

}  // namespace micc
