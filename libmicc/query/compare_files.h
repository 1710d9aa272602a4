// Comparing two files without a library: all that micc-compare finds out.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "libmicc/io/error.h"
#include "libmicc/io/work_limits.h"
#include "libmicc/search/evidence.h"
#include "libmicc/video/pipe_copies.h"

namespace micc {

struct FileComparison {
  VideoEntry query;
  VideoEntry reference;
  std::array<std::string, 2> files;    // where the two can be read; the entries have their names
  std::vector<FileError> damage = {};  // of a file that could be read only in part
  std::vector<Match> matches = {};     // those that the options ask for: one by pictures, one by sound
  int seeds = 0;                       // that were tried
  std::optional<Evidence> best = {};   // of all their attempts
  bool by_picture = false;             // the pictures were to be compared
  bool by_sound = false;               // the sound was, under any pictures
  int hearings = 0;                    // offsets of the sound that were followed
  std::optional<Hearing> heard = {};   // the best of them
};

// Gives what a search for `query` would find in a library of `reference` alone. A file that cannot be read at
// all is a FileError.
FileComparison compareFiles(const std::string& query, const std::string& reference, const PipeCopies& pipes,
                            const SearchOptions& options, const WorkLimits& limits);

}  // namespace micc
