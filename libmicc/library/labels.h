// The user's own ids for the files of a library.
#pragma once

#include <string>

#include "libmicc/library/writer.h"

namespace micc {

// Reads a table with the columns path and label; "-" is stdin. An empty label takes a file's away. Rows for
// files that are not indexed are reported and counted, and the others are committed. A faulty table is a
// FileError, and changes nothing.
size_t labelFiles(LibraryWriter& writer, Input& table);

}  // namespace micc
