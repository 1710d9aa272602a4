// Merging indexes into one. Memory grows only by 100 kB for each index, and a few bytes for each video.
#pragma once

#include <optional>
#include <vector>

#include "libmicc/index/held_sounds.h"
#include "libmicc/io/file.h"

namespace micc {

struct MergeSource {
  Index index;
  std::vector<bool> dropped = {};      // for each video; empty keeps them all
  const HeldSounds* sounds = nullptr;  // for videos that have none in the index
};

struct MergeChanges {
  std::optional<IndexSettings> settings = {};  // to record in place of those of the first source
  bool without_paths = false;
};

// The kept videos are numbered in order, and the file is the one that IndexBuilder would make of them.
// There must be a source. The caller then commits the output.
void mergeIndexes(const std::vector<MergeSource>& sources, Output& output, const MergeChanges& changes = {});

}  // namespace micc
