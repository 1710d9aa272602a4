// Putting what has become of files into the catalogue, and telling the user what is news.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "libmicc/library/index_files.h"
#include "libmicc/library/writer.h"

namespace micc {

// A file that a walk found, and that the catalogue does not already describe.
struct Arrival {
  std::vector<std::string> names;  // as libraryPath() gives them; never empty
  std::string shown_name;          // as the user knows it
  FileStamp stamp;
  bool named = false;  // by the user, not just met in a folder
  // What the catalogue had for one of its names or, if it was a failure, for its inode.
  std::optional<NameRow> before = {};
  // As far as they have been read.
  std::optional<uint64_t> sample = {};
  std::optional<ContentHash> hash = {};
  // If it has come through a pipe, what it is recorded as. `names` then only lead to a scratch file.
  std::optional<std::string> piped_name = {};
  bool may_be_sound = false;      // it is wanted even if it turns out to have no picture
  ContentId sketch = kNoContent;  // that it is to fill in
};

// Whether the drive that a missing file was on is there: what is left of its path is on the same device.
bool driveIsPresent(const NameRow& name);

class Recorder {
 public:
  explicit Recorder(LibraryWriter& writer) : writer_(writer), catalogue_(writer.catalogue()) {}

  // The file holds a content that the library has already.
  void recordCopy(const Arrival& file, ContentId content);

  // A sketch has been hashed.
  void recordHash(ContentId content, const ContentHash& hash) { catalogue_.setHash(content, hash); }

  // What indexFiles() made of some of `files`. Checks the segment and moves it into the library.
  void recordBatch(const Batch& batch, std::span<const Arrival> files);

  // A path that the walk could not follow.
  void recordProblem(const FileError& problem, bool named);

  // Repeats what is amiss with a file, if anything is.
  void tell(const std::string& shown_name, Status status, const std::string& cause);

  // Also drops the names that recorded files have been moved away from.
  void commit();

  bool someUnreadable() const { return some_unreadable_; }

 private:
  struct Sighting {
    FileStamp stamp;
    bool new_name;
    std::string first_name;
  };

  ContentId storeContent(const ContentRow& row, ContentId sketch);
  void recordFailure(const Arrival& file, FileOutcome outcome);
  void writeNames(const Arrival& file, NameRow row);
  void dropOldNames(ContentId content, const std::multimap<int64_t, Sighting>& sightings);

  LibraryWriter& writer_;
  Catalogue& catalogue_;
  // Since the last commit: by content, and then by time of modification.
  std::map<ContentId, std::multimap<int64_t, Sighting>> sightings_;
  bool some_unreadable_ = false;
};

}  // namespace micc
