// What micc-query --timeline does.
#pragma once

#include "libmicc/query/answer.h"

namespace micc {

enum class TimelineFormat { kTable, kEdl, kChapters };

// As answerQueries(), but only for videos. The last two formats take one query. The caller then commits the
// output.
AnswerCounts answerTimelines(std::vector<std::string> names, std::optional<FileListReader> list,
                             const References& references, const AnswerOptions& options,
                             TimelineFormat format, Output& output);

}  // namespace micc
