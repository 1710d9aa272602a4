// Lists of files, as --files-from takes them.
#pragma once

#include <string>
#include <vector>

#include "libmicc/io/file.h"

namespace micc {

// The names in the file `path`, or stdin for "-". With `null_separated` every byte of a name is kept.
// Otherwise there is a name on each line; a byte-order mark, carriage returns, blanks at the end of a
// line and empty lines are dropped.
class FileListReader {
 public:
  FileListReader(const std::string& path, bool null_separated)
      : input_(path), null_separated_(null_separated), from_stdin_(path == "-") {}

  // Whether next() may have to wait.
  bool isPipe() const { return !input_.position(); }

  // Waits for a name, and returns it with all that have come by then. Empty at the end.
  std::vector<std::string> next();

 private:
  void takeNames(std::vector<std::string>& names);

  Input input_;
  bool null_separated_;
  bool from_stdin_;
  bool at_start_ = true;
  bool ended_ = false;
  std::string unfinished_;
};

// All of them.
std::vector<std::string> readFileList(const std::string& path, bool null_separated);

}  // namespace micc
