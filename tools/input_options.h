// The options of the tools that read pipes and archives.
#pragma once

#include <string>

#include "libmicc/video/walk.h"
#include "tools/command.h"

namespace micc {

inline void takeArchivesOption(Command& command, WalkOptions& walk) {
  command.flag("--archives", walk.archives, "Also read the tar and zip archives within folders");
}

inline void takePipeName(Command& command, std::string& name) {
  command.text("--name", name, "TEXT", "What to call the video on stdin or in a FIFO");
}

}  // namespace micc
