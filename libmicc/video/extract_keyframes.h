// The work of micc-keyframes.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "libmicc/io/work_limits.h"
#include "libmicc/video/video.h"
#include "libmicc/video/walk.h"

namespace micc {

struct KeyframeOutput {
  std::string path;
  // The name under which a file is recorded.
  std::function<std::string(const std::string&)> name_of = std::identity();
  std::string pipe_name = {};  // see PipeCopies
  bool may_be_empty = false;
};

// Writes the keyframes of the videos in `paths` to `output`, in the same bytes for any number of
// threads. Reports each file that cannot be read, or only in part, and returns how many there were.
// Throws, and leaves no output, if no video could be read and it may not be empty.
size_t extractKeyframes(const std::vector<std::string>& paths, const WalkOptions& walk_options,
                        const KeyframeOptions& options, const WorkLimits& limits,
                        const KeyframeOutput& output);

}  // namespace micc
