// Finding the replicas of a library's segments that are missing or damaged, and restoring them.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "libmicc/io/error.h"
#include "libmicc/library/writer.h"

namespace micc {

class ReplicaCheck {
 public:
  // Has each node read its copies.
  ReplicaCheck(const LibraryFolder& folder, const Catalogue& catalogue);

  const std::vector<FileError>& faults() const { return faults_; }
  // The segments with no sound copy, not even on a node that does not answer.
  std::vector<int64_t> lostSegments() const;

  // Gives the others their replicas again, in place of those that are not sound or do not answer.
  // Unreachable, once that is done, if some segment's only copies may be on a listed node that does not
  // answer.
  void repair(LibraryWriter& writer) const;

 private:
  struct Finding {
    SegmentCopies sound;
    std::string awaited = {};  // why a listed holder could not be asked
  };

  std::map<int64_t, Finding> findings_;
  std::vector<FileError> faults_;
};

}  // namespace micc
