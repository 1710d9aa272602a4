#include "libmicc/query/current_references.h"

#include "libmicc/io/error.h"
#include "libmicc/library/folder.h"

namespace micc {

CurrentReferences::CurrentReferences(std::function<References()> open, std::vector<std::string> libraries)
    : open_(std::move(open)), libraries_(std::move(libraries)) {}

std::vector<std::optional<FileStamp>> CurrentReferences::stampsNow() const {
  std::vector<std::optional<FileStamp>> stamps;
  stamps.reserve(libraries_.size());
  for (const std::string& folder : libraries_) stamps.push_back(stampOf(LibraryFolder{folder}.catalogue()));
  return stamps;
}

bool CurrentReferences::refresh() {
  const std::vector<std::optional<FileStamp>> now = stampsNow();
  if (now == stamps_) return false;
  stamps_ = now;
  References fresh = open_();
  if (fresh.vocabulary.identity() != references_.vocabulary.identity() ||
      fresh.settings != references_.settings)
    throw FileError(libraries_[0], "has been made again with other settings; start this search again");
  references_ = std::move(fresh);
  return true;
}

}  // namespace micc
