// Answering queries from videos, still images and features streams with a table of matches.
#pragma once

#include <string>
#include <vector>

#include "libmicc/cluster/options.h"
#include "libmicc/io/table.h"
#include "libmicc/io/work_limits.h"
#include "libmicc/query/references.h"
#include "libmicc/search/options.h"
#include "libmicc/video/media.h"

namespace micc {

struct AnswerCounts {
  size_t answered = 0;
  size_t unreadable = 0;  // wholly or in part; each has been reported
};

// A path is a video, an image, a folder of them, a features file, or "-" for features on stdin. A faulty
// features stream or index is a FileError. The caller then commits the output.
AnswerCounts answerQueries(const std::vector<std::string>& paths, const Media& taken,
                           const References& references, const SearchOptions& options,
                           const DeviceOptions& device, const WorkLimits& limits, const ClusterOptions& nodes,
                           TableFormat format, Output& output);

}  // namespace micc
