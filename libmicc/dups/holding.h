// A content with the files that hold it, as groups are made of them.
#pragma once

#include <string>
#include <vector>

#include "libmicc/dups/file_place.h"
#include "libmicc/index/coded_video.h"
#include "libmicc/library/library_file.h"

namespace micc {

struct HeldFile {
  LibraryFile file;
  int preference = 0;         // higher in a folder that the user prefers more; 0 in none
  bool is_link = false;       // it is known only by a symbolic link
  bool linked_to = false;     // a symbolic link leads to it
  bool shares_space = false;  // it has another hard link
  FilePlace place = {};

  bool isPresent() const { return file.status != Status::kOffline; }
};

struct Holding {
  ContentId content = kNoContent;
  VideoFacts facts;
  double blank_seconds = 0;
  std::vector<HeldFile> files;  // at least one; byte-identical, the one to keep first

  const HeldFile& first() const { return files.front(); }
};

// Looks at the disk. `preferred` are folders, as libraryPath() gives them, the most preferred first.
// Files that have changed since they were indexed are left out.
std::vector<HeldFile> heldFiles(std::vector<LibraryFile> files, const std::vector<std::string>& preferred,
                                PlaceReader& places);

double blankSeconds(const VideoEntry& entry);

}  // namespace micc
