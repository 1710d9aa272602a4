// Saying what each stage of a comparison found, and which of them decided.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "libmicc/io/table.h"
#include "libmicc/query/compare_files.h"

namespace micc {

struct Finding {
  std::string stage;
  std::string name;
  Cell value;
  std::string note;
  std::optional<double> weight = {};  // what it adds to the log odds of the deciding question
};

// In order of stage, as far as the comparison came. The last is the verdict.
std::vector<Finding> explain(const FileComparison& comparison);

// Both leave it to the caller to commit the output.
void writeExplanation(const FileComparison& comparison, TableFormat format, Output& output);
void writeMatch(const FileComparison& comparison, TableFormat format, Output& output);

}  // namespace micc
