// The option of the tools that work on a library.
#pragma once

#include <algorithm>
#include <cstdlib>
#include <string>
#include <vector>

#include "libmicc/io/error.h"
#include "libmicc/library/folder.h"
#include "tools/command.h"

namespace micc {

class LibraryOption {
 public:
  explicit LibraryOption(Command& command) {
    command.texts("-l,--library", named_, "FOLDER", "Default: $MICC_LIBRARY, or ~/.local/share/micc/library");
  }
  LibraryOption(const LibraryOption&) = delete;
  LibraryOption& operator=(const LibraryOption&) = delete;

  // These two only once the command runs.
  std::string folder() const {
    if (named_.size() > 1) throw UsageError("--library: only micc-query takes more than one");
    return folders()[0];
  }

  std::vector<std::string> folders() const {
    if (std::ranges::count(named_, "") > 0) throw UsageError("--library is empty");
    if (!named_.empty()) return named_;
    if (const char* chosen = std::getenv("MICC_LIBRARY"); chosen != nullptr && *chosen != '\0')
      return {chosen};
    if (std::string usual = defaultLibraryFolder(); !usual.empty()) return {usual};
    throw UsageError("name a library with -l, since $HOME is not set");
  }

 private:
  std::vector<std::string> named_;
};

}  // namespace micc
