// Merging a library's segments.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "libmicc/library/writer.h"

namespace micc {

enum class MergeEffort {
  kDuringRun,  // only if there are very many segments, since the workers must wait
  kAfterRun,   // until the library searches about as fast as one segment would
  kFull,       // into as few as can be, with nothing forgotten left in them
};

// There must be no uncommitted change. Commits each merge.
void mergeSegments(LibraryWriter& writer, MergeEffort effort);

struct SegmentWeight {
  int64_t bytes = 0;
  int64_t keyframes = 0;
  double dropped_share = 0;  // of its keyframes and videos, that belong to no file any more
};

// The numbers of the segments to merge next, in rising order; none if there is no need.
std::vector<size_t> chooseMerge(std::span<const SegmentWeight> segments, MergeEffort effort);

}  // namespace micc
