// Telling the user why a folder that they named gave a walk nothing.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "libmicc/video/pipe_copies.h"
#include "libmicc/video/walk.h"

namespace micc {

class FruitlessFolders {
 public:
  // `paths` are all that the walk was given, files too. They must outlive this.
  explicit FruitlessFolders(const std::vector<std::string>& paths) : left_(paths.begin(), paths.end()) {}

  // Each part of the walk.
  void note(const Walk& walk);
  // One message for each folder or archive with nothing in any part. It looks into those again.
  void explain(const WalkOptions& options, const PipeCopies& pipes) const;
  // The same, for the caller to report.
  std::vector<FileError> reasons(const WalkOptions& options) const;

 private:
  std::set<std::string_view> left_;
};

}  // namespace micc
