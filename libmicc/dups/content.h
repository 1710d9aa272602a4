// The bytes of one video, with the files that hold them: what groups are made of.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "libmicc/dups/file_place.h"
#include "libmicc/index/coded_video.h"
#include "libmicc/library/library_file.h"

namespace micc {

// What the user has said of files. Paths are canonical.
struct KeepOptions {
  std::vector<std::string> preferred = {};  // the most preferred first
  std::vector<std::string> protected_paths = {};
  bool excerpts = false;  // they may be redundant too
};

struct PlacedFile {
  LibraryFile file;
  FilePlace place = {};
  int preference = 0;  // higher in a folder that the user prefers more; 0 in none
  bool is_protected = false;
  bool is_link = false;       // it is known only by a symbolic link
  bool linked_to = false;     // a symbolic link leads to it
  bool shares_space = false;  // it has another hard link
  bool is_chosen = false;     // the user has said to keep it

  bool isPresent() const { return file.status != Status::kOffline; }
};

struct Content {
  ContentId id = kNoContent;
  VideoFacts facts;
  double blank_seconds = 0;
  std::vector<PlacedFile> files;  // at least one; byte-identical, the one to keep first
  // The contents that match one which the user has said is no duplicate of this.
  std::set<ContentId> disputed = {};

  const PlacedFile& first() const { return files.front(); }
};

// Looks at the disk. Files that have changed since they were indexed are left out.
std::vector<PlacedFile> placeFiles(std::vector<LibraryFile> files, const KeepOptions& options,
                                   PlaceReader& places);

// Negative if the first of two files that hold the same is the one to keep, and 0 only for one name. `reason`
// says why.
struct FileOrder {
  int sign;
  std::string_view reason;
};
FileOrder orderOfEquals(const PlacedFile& first, const PlacedFile& second);

// The bit rate at which H.264 would give about the same picture.
double effectiveBitRate(const VideoFacts& facts);

double blankSeconds(const VideoEntry& entry);

}  // namespace micc
