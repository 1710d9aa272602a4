// All that micc-tidy does (docs/tidying.md).
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "libmicc/io/table.h"
#include "libmicc/library/write_lock.h"
#include "libmicc/tidy/decisions.h"
#include "libmicc/tidy/journal.h"

namespace micc {

struct TidyOptions {
  std::string library;
  TidyAction action = TidyAction::kMove;
  std::string folder;   // to move files to; may be empty in a dry run
  std::string journal;  // of links; empty for the library's own
  bool dry_run = false;
  IfLocked if_locked = IfLocked::kWait;
};

struct TidyResult {
  std::vector<std::vector<Cell>> deeds;  // action, path, kept and reason
  std::string summary;
  bool some_left = false;  // each has been reported
};

// Holds the library's lock. First puts back any step of the journal that was interrupted.
TidyResult tidyUp(const Decisions& decisions, const TidyOptions& options);

// Puts back all the journal's steps, the last first. `path` may also be the journal's folder. Then tells the
// library, which is that of each step if `options.library` is empty.
TidyResult undoTidying(const std::string& path, const TidyOptions& options);

}  // namespace micc
