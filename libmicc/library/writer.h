// Changing a library. Changes count from commit() on.
#pragma once

#include <unistd.h>

#include <chrono>
#include <functional>
#include <memory>
#include <string>

#include "libmicc/library/catalogue.h"
#include "libmicc/library/folder.h"
#include "libmicc/library/segment_store.h"
#include "libmicc/library/write_lock.h"

namespace micc {

// What a new library is made with, and keeps for good.
struct LibraryBasis {
  Vocabulary vocabulary;
  FeatureSettings settings;
};

// Holds the library's lock. A process must have only one for a library at a time.
class LibraryWriter {
 public:
  // FileError if there is no library, or its catalogue is damaged.
  LibraryWriter(const std::string& folder, IfLocked if_locked);
  // Makes the library first, from basis(), if there is none.
  LibraryWriter(const std::string& folder, IfLocked if_locked, const std::function<LibraryBasis()>& basis);
  // Takes over a lock that is already held.
  LibraryWriter(LibraryFolder folder, FileHandle lock);

  const LibraryFolder& folder() const { return folder_; }
  const IndexSettings& settings() const { return catalogue_->settings(); }
  Catalogue& catalogue() { return *catalogue_; }

  // Names the library's folder on nodes. A copy of the library has another, so that it never removes what the
  // original has written. Empty if the library has never been on nodes.
  std::string owner() const;
  // nullopt if its segments stay here.
  std::optional<Scattering> scattering() const;

  // A name for a segment that is being written. Whatever is left under such names is removed in time.
  std::string draftPath(int64_t number) const;
  // Moves a finished draft into the library, and returns its id.
  int64_t addSegment(const std::string& draft, int64_t videos);

  // As Catalogue::commit(). If it throws, the library holds either commit, and the writer must be given up.
  void commit(bool afresh = false);
  // For long work: often enough that a kill costs little.
  void commitIfDue();

 private:
  void create(const LibraryBasis& basis);
  void load();
  void removeUnlisted() const;

  LibraryFolder folder_;
  FileHandle lock_;
  std::unique_ptr<Catalogue> catalogue_;
  std::chrono::steady_clock::time_point committed_ = std::chrono::steady_clock::now();
  bool segments_added_ = false;  // since the last commit
};

}  // namespace micc
