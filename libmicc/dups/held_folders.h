// Folders that are copies as a whole.
#pragma once

#include <map>
#include <string>
#include <vector>

namespace micc {

struct HeldFolder {
  std::string path;
  std::string holder;               // the deepest folder with all the files that stand in for its own
  std::vector<std::string> spares;  // at least two, in order
  size_t other_files = 0;           // of kinds that were not compared, such as sidecars and documents
};

// `stand_ins` has the kept file for each redundant one, as absolute paths. A folder is held if the disk shows
// no video below it that is not redundant, and likewise no photo if some photos are. None lies within
// another.
std::vector<HeldFolder> findHeldFolders(const std::map<std::string, std::string>& stand_ins);

}  // namespace micc
