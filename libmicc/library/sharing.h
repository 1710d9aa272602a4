// Passing videos from one library to another without decoding them.
#pragma once

#include <string>
#include <vector>

#include "libmicc/library/library.h"
#include "libmicc/library/selection.h"
#include "libmicc/library/write_lock.h"

namespace micc {

// Writes the chosen videos, and nothing of any other, under their labels or else their hashes. A file that
// has changed since it was indexed is reported and left out. The caller then commits the output.
void exportVideos(const Library& library, const Selection& selection, bool with_labels, Output& output);

// Each source is a library or an export. The library at `folder` is made if need be, and changed only once
// all have been read and found sound. The names of exported videos get `under` as their folder.
void mergeIntoLibrary(const std::string& folder, const std::vector<std::string>& sources,
                      const std::string& under, IfLocked if_locked);

}  // namespace micc
