// What a file's place on disk means, and whether two names are two files.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "libmicc/library/library_file.h"

namespace micc {

// As made by default, it is a place that means nothing.
struct FilePlace {
  // Why it can stand in for nothing, such as "in a wastebasket" or "open for writing". Empty if it can.
  std::string transient = {};
  // Why it stays whatever else is kept, such as "it is part of a snapshot". Empty if nothing.
  std::string bound = {};
  // How much its path looks like a backup, a copy ("Backup/", "clip (1).mp4") or scratch space ("tmp/").
  int copy_likeness = 0;
  // How many sidecars, companions and extended attributes it has, and one more if it is a companion itself.
  int belongings = 0;

  struct Details;
  std::shared_ptr<const Details> details = {};
};

// Looks at the disk, listing each folder (and the open files) once for as long as it lives. It opens the
// video but does not read it, and writes nothing. A file that cannot be examined is transient and bound.
class PlaceReader {
 public:
  PlaceReader();
  PlaceReader(const PlaceReader&) = delete;
  PlaceReader& operator=(const PlaceReader&) = delete;
  ~PlaceReader();

  FilePlace read(const LibraryFile& file);

 private:
  class Survey;
  std::unique_ptr<Survey> survey_;
};

// Whether, of two files with the same bytes, removing one might remove the other.
bool mayBeOneFile(const FilePlace& one, const FilePlace& other);

// Why `own` stays although `kept` holds all of its content, as a whole clause ("it has a sidecar,
// film.en.srt", "the other copy is in a wastebasket"). Empty if nothing speaks for it. `same_bytes` says that
// the two are one content. Reads the sidecars that both have, once. Not thread-safe.
std::string placeObstacle(const FilePlace& own, const FilePlace& kept, bool same_bytes);

}  // namespace micc
