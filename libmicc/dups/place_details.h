// What a FilePlace keeps for comparing it with another.
#pragma once

#include <string>
#include <vector>

#include "libmicc/dups/belongings.h"
#include "libmicc/dups/file_identity.h"
#include "libmicc/dups/file_place.h"

namespace micc {

struct FilePlace::Details {
  FileIdentity identity;
  std::vector<Belonging> belongings;  // in order of role
  std::string scratch_folder;         // see PathSigns
  std::string owner;                  // a video that it belongs to
};

}  // namespace micc
