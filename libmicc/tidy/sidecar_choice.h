// Which files move with a spare file.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "libmicc/dups/belongings.h"
#include "libmicc/tidy/decisions.h"

namespace micc {

// A file that belongs to the spare one moves if the kept file has its equal, or if it only describes the
// video, as subtitles do. A photo or a document that merely has a like name stays. So does what the table
// speaks of, and what also belongs to a file that stays.
class SidecarChooser {
 public:
  // `decisions` must outlive it.
  explicit SidecarChooser(const Decisions& decisions) : decisions_(decisions) {}

  std::vector<std::string> choose(const std::string& spare, const std::string& kept);
  void noteMoved(const std::string& path) { moved_.insert(path); }

 private:
  struct Folder {
    explicit Folder(const std::string& path) : listing(path), finder(listing) {}

    FolderListing listing;
    SidecarFinder finder;
    std::optional<std::map<std::string, std::vector<std::string>>> owners;  // by the path of what they own
  };

  Folder& folderOf(const std::string& path);
  std::vector<Belonging> belongingsOf(const std::string& path);
  const std::vector<std::string>& ownersOf(const std::string& path, Folder& folder);

  const Decisions& decisions_;
  std::map<std::string, Folder> folders_;
  std::set<std::string> moved_;
};

}  // namespace micc
