// Judging deletions by the files themselves, once, and on all cores.
#pragma once

#include <map>
#include <set>

#include "libmicc/dups/check_pool.h"
#include "libmicc/dups/grouping.h"
#include "libmicc/io/work_limits.h"
#include "libmicc/library/digest.h"
#include "libmicc/library/writer.h"

namespace micc {

// Whether a close check has shown that the two are no copies at all.
bool isOtherFootage(const Catalogue& catalogue, ContentId first, ContentId second);

class DeletionInspector {
 public:
  explicit DeletionInspector(LibraryWriter& writer) : writer_(writer), catalogue_(writer.catalogue()) {}

  // A DeletionJudge. What the catalogue does not know is put off until work().
  std::optional<Loss> judge(const Deletion& deletion);

  // Does what has been put off, and commits. False if there was nothing. No other thread may be running.
  bool work(const WorkLimits& limits);

  // Each such file has been reported.
  bool someUnreadable() const { return some_unreadable_; }

 private:
  using ContentPair = std::pair<ContentId, ContentId>;

  struct PendingCheck {
    CheckedPair pair;
    LibraryFile own;
    LibraryFile kept;
  };

  std::optional<bool> isIntact(const LibraryFile& file);
  void proveFiles();
  void checkPairs(const WorkLimits& limits);
  void record(const PendingCheck& check, CheckOutcome outcome);
  void complain(const FileError& error);

  LibraryWriter& writer_;
  Catalogue& catalogue_;
  std::map<std::string, LibraryFile> unproven_;
  std::map<ContentPair, PendingCheck> unchecked_;
  // Nothing is tried twice in a run.
  std::set<std::string> tried_files_;
  std::set<ContentPair> tried_pairs_;
  bool some_unreadable_ = false;
};

}  // namespace micc
