// The search takes the next shot of a burst for a copy, since a stored thumbnail cannot tell them apart. So
// both files of each pair of still images are decoded, and compared as search/same_photo.h says.
#pragma once

#include <span>
#include <string>

#include "libmicc/cluster/task_files.h"
#include "libmicc/io/work_limits.h"
#include "libmicc/search/searcher.h"

namespace micc {

struct PhotoPair {
  VideoId query;
  Searcher::BothWays found;
  // Empty for a file that is offline or has changed.
  std::string query_path;
  std::string reference_path;
};

// Replaces their matches. The stored thumbnail stands in for a file that has no path or cannot be read.
void comparePhotos(std::span<PhotoPair> pairs, const Collection& collection, const WorkLimits& limits,
                   TaskFiles& files);

}  // namespace micc
