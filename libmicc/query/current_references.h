// References for a search that runs for long, and so has to see what is added to its libraries meanwhile.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "libmicc/library/library_file.h"
#include "libmicc/query/references.h"

namespace micc {

class CurrentReferences {
 public:
  // `libraries` are the folders that `open` reads, if it reads any.
  CurrentReferences(std::function<References()> open, std::vector<std::string> libraries);

  const References& get() const { return references_; }

  // Opens them again if a library has had a commit since, and then returns true. Their vocabulary and
  // settings stay the same, or it throws a FileError.
  bool refresh();

 private:
  std::vector<std::optional<FileStamp>> stampsNow() const;

  std::function<References()> open_;
  std::vector<std::string> libraries_;
  std::vector<std::optional<FileStamp>> stamps_ = stampsNow();
  References references_ = open_();
};

}  // namespace micc
