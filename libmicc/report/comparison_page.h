// The comparison of two files as one HTML page, which has no script and loads nothing else.
#pragma once

#include "libmicc/io/file.h"
#include "libmicc/query/compare_files.h"

namespace micc {

// Decodes the frames that it shows. The caller then commits the output.
void writeComparisonPage(const FileComparison& comparison, const WorkLimits& limits, Output& output);

}  // namespace micc
