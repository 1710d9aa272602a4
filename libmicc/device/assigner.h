// Finding each descriptor's nearest centroids: the step that a CPU or a GPU does. All arithmetic is exact,
// so every implementation gives the same bytes. This header needs only the standard library.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace micc {

// Rows of bytes without padding: descriptors or centroids. It does not own them.
struct ByteRows {
  std::span<const uint8_t> bytes;
  size_t dimension = 0;

  size_t count() const { return bytes.size() / dimension; }
  const uint8_t* row(size_t index) const { return bytes.data() + index * dimension; }
  ByteRows slice(size_t begin, size_t end) const {
    return {bytes.subspan(begin * dimension, (end - begin) * dimension), dimension};
  }
};

constexpr size_t kMaxDimension = 1024;
constexpr uint32_t kNoCentroid = UINT32_MAX;

// Ordered by squared distance; ties go to the lower centroid.
struct Neighbour {
  uint32_t distance = UINT32_MAX;
  uint32_t centroid = kNoCentroid;

  // NOLINTNEXTLINE(modernize-use-nullptr): clang-tidy 14 misreads the code that this generates.
  auto operator<=>(const Neighbour&) const = default;  // NOLINT(modernize-use-nullptr)
};

// For several neighbours, centroids are classed by their number modulo this, and the nearest of each class
// compete. The first neighbour is thus the true one, and the rest cost little more.
constexpr size_t kNeighbourClasses = 8;

// Approximate search looks only at the centroids in the `probes` cells whose centres are nearest to the
// descriptor, ties going to the lower cell. Without cells, search is exact.
struct Cells {
  std::vector<uint8_t> centres;   // a row for each cell; no cell is empty
  std::vector<uint32_t> cell_of;  // for each centroid
  size_t probes = 0;
};

// What an Assigner searches. It keeps its own copy.
struct Codebook {
  ByteRows centroids;
  Cells cells;
  std::span<const int8_t> projection;  // for project(): up to 64 rows of the centroids' dimension
};

struct CentroidSums {
  std::vector<uint64_t> counts;  // for each centroid
  std::vector<uint64_t> sums;    // a row for each centroid
  uint64_t objective = 0;        // sum of squared distances
};

// nearest() and project() may be called from several threads at once.
class Assigner {
 public:
  virtual ~Assigner() = default;

  // Fills `out` with `each` (1 to kNeighbourClasses) neighbours for each descriptor, nearest first, and
  // Neighbour{} where there are too few.
  virtual void nearest(ByteRows descriptors, size_t each, std::span<Neighbour> out) = 0;

  // As nearest(), and fills `projected` with each descriptor's dot products with the projection's rows.
  virtual void project(ByteRows descriptors, size_t each, std::span<Neighbour> out,
                       std::span<int32_t> projected) = 0;

  // Adds each descriptor to its nearest centroid's sum. The work may go on after the call has returned,
  // but `descriptors` is no longer needed.
  virtual void accumulate(ByteRows descriptors) = 0;

  // The sums since the last call.
  virtual CentroidSums takeSums() = 0;
};

}  // namespace micc
