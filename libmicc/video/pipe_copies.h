// Videos that come through a pipe. Each is copied to a scratch file, because an MP4 may have its index last,
// and further tracks need further passes. The copy has a path like any file, which only messages must hide.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "libmicc/io/error.h"
#include "libmicc/io/file.h"

namespace micc {

// "-", a FIFO, or a name of an open descriptor such as /dev/stdin.
bool isPipe(const std::string& path);

// UsageError if there is a `name`, but not just one pipe among the paths for it to belong to.
void requireOnePipeFor(const std::string& name, const std::vector<std::string>& paths);

class PipeCopies {
 public:
  // `name` is what the user calls the pipe. If it is empty, each is called by its path.
  explicit PipeCopies(std::string name = {}) : name_(std::move(name)) {}

  // Reads to the end, and returns the path of the copy.
  std::string copy(const std::string& path, Input& pipe);
  // The paths, with those of copies in place of the pipes.
  std::vector<std::string> copyAll(std::vector<std::string> paths);

  // What the user calls a copy, or a member of one. Other paths stay as they are.
  std::string shown(const std::string& path) const;
  FileError shown(const FileError& error) const {
    return {shown(error.path()), error.cause(), error.systemCode()};
  }
  // The same for a library, where the next video from an unnamed pipe must not replace this one. Nullopt for
  // other paths.
  std::optional<std::string> lastingName(const std::string& path) const;

 private:
  struct Copy {
    std::shared_ptr<ScratchFile> file;
    std::string shown;
    std::string lasting;
  };

  std::optional<std::string> rename(const std::string& path, std::string Copy::*name) const;

  std::string name_;
  std::map<std::string, Copy> copies_;  // by path
};

}  // namespace micc
