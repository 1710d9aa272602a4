// Picking out some of a library's files.
#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "libmicc/library/catalogue.h"

namespace micc {

struct Selection {
  std::vector<std::string> paths = {};  // files and folders; none for the whole library
  std::vector<Status> statuses = {};    // none for any

  bool admits(Status status) const { return statuses.empty() || std::ranges::count(statuses, status) > 0; }
};

// What the catalogue calls `path`. That is libraryPath(), unless a link has since taken a folder's place,
// or it is the name of a video from a pipe.
std::string storedPath(const Catalogue& catalogue, const std::string& path);

// The names at or below `paths`, or all if there are none, in order. FileError if a path has none.
std::vector<NameRow> selectNames(const Catalogue& catalogue, const std::vector<std::string>& paths);

// With the status and stamp that the disk now gives it.
LibraryFile asFoundOnDisk(const NameRow& name);

// Looks at the disk, and joins the names of each file. In order of path.
std::vector<LibraryFile> joinNames(const std::vector<NameRow>& names);

}  // namespace micc
