// Merging a library's segments.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "libmicc/index/held_sounds.h"
#include "libmicc/library/writer.h"

namespace micc {

enum class MergeEffort {
  kDuringRun,  // only if there are very many segments, since the workers must wait
  kAfterRun,   // until the library searches about as fast as one segment would
  kFull,       // into as few as can be, with nothing forgotten left in them
};

// There must be no uncommitted change. Commits each merge. On nodes, only segments with the same holders are
// merged.
void mergeSegments(LibraryWriter& writer, MergeEffort effort);

// Replaces one segment with one that has these sounds too, and commits.
void rewriteWithSounds(LibraryWriter& writer, const SegmentRow& row, const HeldSounds& sounds);

struct SegmentWeight {
  int64_t bytes = 0;
  int64_t keyframes = 0;     // or slices of sound, if it has more of those
  double dropped_share = 0;  // of its keyframes and videos, that belong to no file any more
};

// The numbers of the segments to merge next, in rising order; none if there is no need.
std::vector<size_t> chooseMerge(std::span<const SegmentWeight> segments, MergeEffort effort);

}  // namespace micc
