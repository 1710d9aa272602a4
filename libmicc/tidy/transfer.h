// Moving and replacing one file so that, wherever the process stops, its bytes are whole under some name.
//
// Beside a path there may be two hidden files. The *draft* is a copy in the making, and is never the only
// one. The *held* file is whole, and is removed only once it is out of everyone's way and has been checked
// there.
#pragma once

#include <functional>
#include <optional>
#include <string>

#include "libmicc/library/library_file.h"
#include "libmicc/tidy/journal.h"

namespace micc {

// Of the name itself, not of what a link leads to. nullopt only if there is certainly nothing.
std::optional<FileStamp> stampOfName(const std::string& path);

std::string parentFolder(const std::string& path);

// Reads both files.
bool haveSameBytes(const std::string& one, const std::string& other);

// Called when the file has left its name but is not yet given up. It throws to stop the step.
using Confirmation = std::function<void()>;

// Overwrites nothing. Across file systems it copies, syncs and verifies, and gives the copy the recorded
// traits. If it throws, tidyAround() clears up.
void transferFile(const std::string& from, const std::string& to, const RecordedFile& file,
                  const Confirmation& confirm);

// Removes `path` if `twin`, which has the same bytes, is still there without it.
void removeTwin(const std::string& path, const std::string& twin);

// Puts a reflink or else a hard link of `kept` in the file's place, which is never empty.
void replaceByLink(const RecordedFile& file, const std::string& kept, const Confirmation& confirm);

// Makes a link a file of its own again, with the recorded traits. FileError if it has other bytes now.
void restoreFromLink(const RecordedFile& file);

// After an interruption: removes the draft, and gives the held file its name back or removes it as a twin.
void tidyAround(const std::string& path);

}  // namespace micc
