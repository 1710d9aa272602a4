#include "libmicc/device/cell_layout.h"

#include <algorithm>
#include <array>

#include "libmicc/device/panel.h"

namespace micc {

CellLayout layOutCells(const Codebook& codebook, size_t unit) {
  const std::vector<uint32_t>& cell_of = codebook.cells.cell_of;
  const size_t count = codebook.centroids.count();
  const size_t cells = cell_of.empty() ? 1 : codebook.cells.centres.size() / codebook.centroids.dimension;
  const auto cell_at = [&](size_t centroid) { return cell_of.empty() ? 0 : cell_of[centroid]; };

  std::vector<std::array<uint32_t, kNeighbourClasses>> filled(cells);
  std::vector<uint32_t> rank(count);
  for (size_t c = 0; c < count; ++c) rank[c] = filled[cell_at(c)][c % kNeighbourClasses]++;

  CellLayout layout{{0}, {}};
  for (const auto& classes : filled) {
    layout.starts.push_back(layout.starts.back() +
                            roundUp(std::ranges::max(classes) * kNeighbourClasses, unit));
  }
  layout.centroid_in.resize(layout.starts.back(), kNoCentroid);
  for (size_t c = 0; c < count; ++c) {
    layout.centroid_in[layout.starts[cell_at(c)] + rank[c] * kNeighbourClasses + c % kNeighbourClasses] = c;
  }
  return layout;
}

}  // namespace micc
