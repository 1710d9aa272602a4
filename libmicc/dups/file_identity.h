// Whether two names are two files. Reads nothing itself.
#pragma once

#include <memory>
#include <string>

#include "libmicc/dups/volume.h"
#include "libmicc/library/library_file.h"

namespace micc {

struct FileIdentity {
  std::shared_ptr<const Volume> volume;
  std::string path;  // absolute, without links
  FileStamp stamp;
  bool fresh = false;     // the stamp was fetched from the open file, past any cache
  bool listed = false;    // each name in the path is spelt as its folder lists it
  std::string host = {};  // the node that says all this, or nothing for this machine
};

// Whether it is shown that removing one leaves the other. Both must have a volume.
bool areTwoFiles(const FileIdentity& one, const FileIdentity& other, bool same_bytes);

}  // namespace micc
