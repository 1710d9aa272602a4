// The option of the tools that work on a library.
#pragma once

#include <cstdlib>
#include <string>

#include "libmicc/io/error.h"
#include "libmicc/library/folder.h"
#include "tools/command.h"

namespace micc {

class LibraryOption {
 public:
  explicit LibraryOption(Command& command) : command_(command) {
    command.text("-l,--library", named_, "FOLDER", "Default: $MICC_LIBRARY, or ~/.local/share/micc/library");
  }
  LibraryOption(const LibraryOption&) = delete;
  LibraryOption& operator=(const LibraryOption&) = delete;

  // Only once the command runs.
  std::string folder() const {
    if (!named_.empty()) return named_;
    if (command_.given("--library")) throw UsageError("--library is empty");
    if (const char* chosen = std::getenv("MICC_LIBRARY"); chosen != nullptr && *chosen != '\0') return chosen;
    if (std::string usual = defaultLibraryFolder(); !usual.empty()) return usual;
    throw UsageError("name a library with -l, since $HOME is not set");
  }

 private:
  const Command& command_;
  std::string named_;
};

}  // namespace micc
