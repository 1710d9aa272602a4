// Answering queries from videos, still images and features streams with a table of matches.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "libmicc/cluster/options.h"
#include "libmicc/io/file_list.h"
#include "libmicc/io/work_limits.h"
#include "libmicc/query/answer_table.h"
#include "libmicc/query/current_references.h"
#include "libmicc/search/options.h"
#include "libmicc/video/walk.h"

namespace micc {

struct AnswerOptions {
  WalkOptions walk = {};
  std::string pipe_name = {};  // see PipeCopies
  SearchOptions search = {};
  DeviceOptions device = {};
  WorkLimits limits = {};
  ClusterOptions nodes = {};
  TableFormat format = TableFormat::kAuto;
  bool outcomes = false;  // see AnswerTable
};

// A name is that of a video, an image, a folder or archive of them, a features file, or a pipe that brings
// one of these. The names in `list` follow `names`, and each is answered without waiting for the next. A
// faulty index is a FileError, and so is a faulty features stream unless there are outcomes. The caller then
// commits the output.
AnswerCounts answerQueries(std::vector<std::string> names, std::optional<FileListReader> list,
                           CurrentReferences& references, const AnswerOptions& options, Output& output);

}  // namespace micc
