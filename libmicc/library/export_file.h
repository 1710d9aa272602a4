// What a library or an export has to give to another library.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "libmicc/library/library.h"

namespace micc {

struct SharedName {
  NameRow name;
  std::string label = {};
  bool chosen = false;  // see Catalogue::isChosen()
};

struct SharedVideo {
  ContentRow content;  // but for its place
  std::vector<SharedName> names;
};

struct SharedIndex {
  Index index;
  std::vector<std::optional<SharedVideo>> videos;  // by their numbers; nullopt for those that are left out

  // As in MergeSource.
  std::vector<bool> dropped() const;
};

struct SharedVideos {
  IndexSettings settings;
  Vocabulary vocabulary;
  std::vector<SharedIndex> indexes = {};
  std::vector<IgnoredPair> ignored_pairs = {};
};

// Those of `names` that are indexed.
SharedVideos sharedVideosOf(const Library& library, const std::vector<NameRow>& names);

// Of each name only the label is written. The caller then commits the output.
void writeExport(const SharedVideos& shared, Output& output);

// Reads all of it into scratch files, or throws a FileError. A video has a name for each label, or else one
// for its hash. None of them is a path.
SharedVideos readExport(const std::string& path);

}  // namespace micc
