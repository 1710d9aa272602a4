// Which files are open for writing.
#pragma once

#include <cstdint>
#include <set>
#include <utility>

#include "libmicc/dups/file_identity.h"

namespace micc {

// Asks the kernel, which answers for the user's own files, and otherwise searches the processes that the
// user may look into, once. A writer on another machine is not seen.
class WriterFinder {
 public:
  // `fd` is the file, open for reading, or -1.
  bool isBeingWritten(const FileIdentity& file, int fd);

 private:
  void searchProcesses();

  bool searched_ = false;
  std::set<std::pair<uint64_t, uint64_t>> inodes_;
  std::set<std::pair<int64_t, int64_t>> sizes_and_seconds_;
};

}  // namespace micc
