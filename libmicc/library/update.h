// Bringing a library up to date with files and folders: all that micc-index does.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "libmicc/cluster/options.h"
#include "libmicc/device/device.h"
#include "libmicc/io/work_limits.h"
#include "libmicc/library/requested_settings.h"
#include "libmicc/library/writer.h"
#include "libmicc/video/pipe_copies.h"
#include "libmicc/video/walk.h"

namespace micc {

struct UpdateOptions {
  RequestedSettings settings = {};
  WalkOptions walk = {};
  DeviceOptions device = {};
  WorkLimits limits = {};
  IfLocked if_locked = IfLocked::kWait;
  ClusterOptions cluster = {};      // as given to useNodes()
  std::optional<int> scatter = {};  // the replicas for scatterLibrary()
  bool list_names = false;
  PipeCopies pipes = PipeCopies();  // that are among the paths
  bool quick = false;               // new files get only a sketch, and none is filled in
};

struct Update {
  // With list_names: the library's names for all the files that were found, whatever their status.
  std::vector<std::string> names;
  // Each has been reported. Calls for exit status 3.
  bool some_unreadable = false;
};

// Creates the library if need be, unless all the paths are missing. Commits as it goes, and merges segments
// at the end. The program must have called startLauncher().
Update updateLibrary(const std::string& folder, const std::vector<std::string>& paths,
                     const UpdateOptions& options);

// Indexes these sketches in full, as far as their files are there, and commits. Returns false if some could
// not be read, which has been reported.
bool fillInSketches(LibraryWriter& writer, const std::vector<ContentId>& sketches,
                    const UpdateOptions& options);

}  // namespace micc
