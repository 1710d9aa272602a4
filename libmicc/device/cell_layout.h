// The order in which an Assigner stores centroids so that each cell's lie together.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "libmicc/device/assigner.h"

namespace micc {

struct CellLayout {
  std::vector<size_t> starts;         // each cell's first row, and then the end of the last
  std::vector<uint32_t> centroid_in;  // for each row; kNoCentroid if it is empty
};

// A centroid's row has the centroid's own class, and in a cell the centroids of a class keep their order.
// Each cell has a multiple of `unit` rows, which must be a multiple of kNeighbourClasses. A codebook without
// cells is laid out as one.
CellLayout layOutCells(const Codebook& codebook, size_t unit);

}  // namespace micc
