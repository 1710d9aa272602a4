// Changes to a library that only the user can decide on. Each is committed, or throws and changes nothing.
// None touches a video.
#pragma once

#include <string>

#include "libmicc/library/selection.h"
#include "libmicc/library/writer.h"

namespace micc {

void forgetFiles(LibraryWriter& writer, const Selection& selection);

// Gives the files at or below `old_path` the same place below `new_path`.
void relocateFiles(LibraryWriter& writer, const std::string& old_path, const std::string& new_path);

// The pair is that of the two files' bytes, so it holds for their copies, and after renaming.
void ignorePair(LibraryWriter& writer, const std::string& first, const std::string& second);
void unignorePair(LibraryWriter& writer, const std::string& first, const std::string& second);

// Whether micc-dups is to keep this very file, whatever other copies there are.
void chooseFile(LibraryWriter& writer, const std::string& path, bool chosen);

}  // namespace micc
