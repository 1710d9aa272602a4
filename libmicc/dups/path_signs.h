// What the names in a path, and the files that programs leave in their folders, say about a file.
#pragma once

#include <string>
#include <string_view>

#include "libmicc/dups/folder_listing.h"

namespace micc {

// Gathered from the top of a path downwards. The first two are as in FilePlace.
struct PathSigns {
  std::string_view transient;
  std::string_view bound;
  int copy_likeness = 0;
  // The deepest folder with an everyday name such as "tmp" or "Trash". People also keep whole collections
  // below such a name, so it counts only against files outside it.
  std::string scratch_folder;

  // `path` is absolute. Only its last two names are looked at.
  void addFolderName(const std::string& path);
  void addFolderContent(const FolderListing& folder);
  void addFile(const FolderListing& folder, std::string_view name);
  // By the names alone, all the folders of a path.
  void addFolderNames(const std::string& path);
  void addSnapshot();
};

}  // namespace micc
