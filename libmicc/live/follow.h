// Watching a pipe or a growing file for copies: all that micc-query --follow does.
#pragma once

#include <string>

#include "libmicc/query/answer.h"

namespace micc {

// Writes a row for each airing soon after it has ended. Returns when a pipe is closed, after `idle_seconds`
// without a byte, or on SIGINT or SIGTERM. A stream that does not begin as a video is a FileError. The caller
// then commits the output.
AnswerCounts followStream(const std::string& path, double idle_seconds, CurrentReferences& references,
                          const AnswerOptions& options, Output& output);

}  // namespace micc
