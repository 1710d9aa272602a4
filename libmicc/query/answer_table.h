// The output of micc-query: rows, messages, and what has become of each query.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "libmicc/io/table.h"

namespace micc {

struct Answer {
  std::string name;  // as the user knows the query
  std::vector<std::vector<Cell>> rows = {};
  bool read = false;       // at least in part
  bool has_copy = false;   // among the rows
  std::string fault = {};  // why it could not be read, or only in part
  std::string lack = {};   // why it can match nothing, though it was read
};

struct AnswerCounts {
  size_t answered = 0;
  size_t unreadable = 0;  // wholly or in part; each has been reported
  size_t with_copy = 0;
  size_t unjudged = 0;  // they have no copy, but might have had if they could have been compared in full
};

class AnswerTable {
 public:
  // With `outcomes`, a row ends the answer to each query and to each name. It has two further columns.
  AnswerTable(Output& output, TableFormat format, std::vector<std::string> columns, bool outcomes);

  void add(const Answer& answer);
  // All the queries that `name` has led to have been added.
  void endName(const std::string& name);
  // Lets the reader have everything so far, even of an aligned table.
  void flush();

  const AnswerCounts& counts() const { return counts_; }

 private:
  // In the order in which they override each other in the outcome of a folder.
  enum class Outcome { kNone, kUnjudged, kCopy };

  void writeOutcome(const std::string& name, Outcome outcome, const std::string& cause);

  bool outcomes_;
  size_t match_columns_;
  TableWriter table_;
  AnswerCounts counts_;
  // Since the last name ended.
  std::optional<Outcome> joint_;
  std::string last_query_;
};

}  // namespace micc
