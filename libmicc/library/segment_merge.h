// Weighing and merging some segments where they are: on this machine, or on each of the nodes that hold them.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "libmicc/cluster/procedure.h"
#include "libmicc/library/compact.h"

namespace micc {

struct WeighedSegment {
  SegmentRow row;
  std::vector<bool> dropped;  // as in MergeSource
  SegmentWeight weight = {};
};

// All have the same holders.
std::vector<WeighedSegment> weighSegments(LibraryWriter& writer, std::span<const SegmentRow> rows);

// Each holder makes the same file, so nothing is copied unless one of them fails. Thread-safe.
SegmentCopies mergeOnNodes(const LibraryWriter& writer, const Scattering& scattering,
                           std::span<const WeighedSegment> segments);

Procedures mergeProcedures();

}  // namespace micc
