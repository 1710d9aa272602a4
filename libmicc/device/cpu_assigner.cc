#include "libmicc/device/cpu_assigner.h"

#include <algorithm>
#include <array>
#include <bit>
#include <numeric>
#include <utility>

#include "libmicc/device/cell_layout.h"
#include "libmicc/device/least_chooser.h"
#include "libmicc/device/panel.h"
#include "libmicc/io/parallel.h"

namespace micc {
namespace {

// The most that one dimension adds to a score.
constexpr size_t kMaxScorePerDimension = 255 * 256;
// A smaller task does not repay starting a thread.
constexpr size_t kLeastTaskPairs = size_t{1} << 21;
// Each task fetches the centroids from memory again, so tasks are as large as the second-level cache allows.
constexpr size_t kMostTaskRows = 640 * kTileRows;

// A score above a centroid's number, so that integer order is Neighbour's order.
using Candidate = uint64_t;
using ClassBest = std::array<Candidate, kNeighbourClasses>;
constexpr Candidate kNoCandidate = UINT64_MAX;

// Descriptors pass over the centroids block by block. A key's low bits number the rows of one class within a
// block, so both the cache and the room beside the score limit its size.
int tagBits(const DotKernel& kernel, size_t dimension) {
  const size_t cached_rows = kernel.block_bytes / (roundUp(dimension, kRowPadding) * kernel.element_bytes);
  return std::min<int>(std::bit_width(cached_rows / kNeighbourClasses) - 1,
                       32 - std::bit_width(kMaxScorePerDimension * dimension));
}

// Gives every thread the same number of equal tasks.
size_t taskRows(size_t descriptors, size_t centroids) {
  const size_t tasks = roundUp(descriptors / kMostTaskRows + 1, threadCount());
  const size_t least = std::min(kLeastTaskPairs / (centroids + 1), kMostTaskRows);
  return roundUp(std::max(descriptors / tasks + 1, least), kTileRows);
}

// The tiling loop. Runs `kernel` on the descriptors in `members` and gives use() each one's `width` keys.
template <typename Use>
void forEachKeyRow(decltype(DotKernel::keys) kernel, Tile tile, const PackedDescriptors& descriptors,
                   std::span<const uint32_t> members, std::span<uint32_t> keys, Use use) {
  const size_t width = keys.size() / kTileRows;
  for (size_t first = 0; first < members.size(); first += kTileRows) {
    const size_t count = std::min(kTileRows, members.size() - first);
    for (size_t i = 0; i < kTileRows; ++i) {
      tile.descriptors[i] = descriptors.row(members[first + std::min(i, count - 1)]);
    }
    kernel(tile, keys.data());
    for (size_t i = 0; i < count; ++i) use(members[first + i], keys.subspan(i * width, width));
  }
}

// Counts ranks instead of sorting, which leaves no branch to mispredict.
void writeNeighbours(const ClassBest& best, uint32_t excess, std::span<Neighbour> out) {
  std::array<Candidate, kNeighbourClasses> sorted;
  sorted.fill(kNoCandidate);
  if (out.size() == 1) {
    sorted[0] = std::ranges::min(best);
  } else {
    for (const Candidate candidate : best) {
      size_t rank = 0;
      for (const Candidate other : best) rank += other < candidate;
      sorted[rank] = candidate;
    }
  }
  for (size_t i = 0; i < out.size(); ++i) {
    const auto centroid = static_cast<uint32_t>(sorted[i]);
    out[i] = centroid == kNoCentroid ? Neighbour{}
                                     : Neighbour{static_cast<uint32_t>(sorted[i] >> 32) - excess, centroid};
  }
}

class CpuAssigner final : public Assigner {
 public:
  explicit CpuAssigner(const Codebook& codebook);

  void nearest(ByteRows descriptors, size_t each, std::span<Neighbour> out) override {
    project(descriptors, each, out, {});
  }
  void project(ByteRows descriptors, size_t each, std::span<Neighbour> out,
               std::span<int32_t> projected) override;
  void accumulate(ByteRows descriptors) override;
  CentroidSums takeSums() override;

 private:
  size_t cellCount() const { return layout_.starts.size() - 1; }
  size_t blockRows() const { return kNeighbourClasses << tag_bits_; }
  void runTask(ByteRows descriptors, size_t each, std::span<Neighbour> out,
               std::span<int32_t> projected) const;
  std::vector<std::vector<uint32_t>> visitorsOfCells(const PackedDescriptors& descriptors,
                                                     std::span<const uint32_t> all) const;
  void searchCell(size_t cell, const PackedDescriptors& descriptors, std::span<const uint32_t> visitors,
                  std::span<ClassBest> best) const;
  void allocateSums();

  DotKernel kernel_ = dotKernel(activeIsa());
  size_t dimension_;
  size_t count_;
  int tag_bits_;
  CellLayout layout_;
  size_t probes_;  // 0 for exact search
  size_t projection_rows_;
  Panel centroids_;
  Panel centres_;
  Panel projection_;
  CentroidSums sums_;
};

CpuAssigner::CpuAssigner(const Codebook& codebook)
    : dimension_(codebook.centroids.dimension),
      count_(codebook.centroids.count()),
      tag_bits_(tagBits(kernel_, dimension_)),
      layout_(layOutCells(codebook, kGroupRows)),
      probes_(codebook.cells.cell_of.empty() ? 0 : std::min(codebook.cells.probes, cellCount())),
      projection_rows_(codebook.projection.size() / dimension_),
      centroids_(kernel_, dimension_, layout_.centroid_in.size(), tag_bits_ + 1),
      centres_(kernel_, dimension_, probes_ ? cellCount() : 0, 1),
      projection_(kernel_, dimension_, projection_rows_, 0) {
  for (size_t cell = 0; cell < cellCount(); ++cell) {
    if (probes_) centres_.setCentroid(cell, &codebook.cells.centres[cell * dimension_], 0);
    const size_t start = layout_.starts[cell];
    for (size_t row = start; row < layout_.starts[cell + 1]; ++row) {
      const uint32_t centroid = layout_.centroid_in[row];
      if (centroid == kNoCentroid) continue;
      const size_t tag = ((row - start) & (blockRows() - 1)) / kNeighbourClasses;
      centroids_.setCentroid(row, codebook.centroids.row(centroid), tag);
    }
  }
  for (size_t row = 0; row < projection_rows_; ++row) {
    projection_.setWeights(row, &codebook.projection[row * dimension_]);
  }
}

void CpuAssigner::project(ByteRows descriptors, size_t each, std::span<Neighbour> out,
                          std::span<int32_t> projected) {
  const size_t grain = taskRows(descriptors.count(), count_);
  const size_t width = projected.empty() ? 0 : projection_rows_;
  parallelFor(descriptors.count(), grain, [&](size_t begin, size_t end) {
    runTask(descriptors.slice(begin, end), each, out.subspan(begin * each, (end - begin) * each),
            projected.subspan(begin * width, (end - begin) * width));
  });
}

void CpuAssigner::runTask(ByteRows descriptors, size_t each, std::span<Neighbour> out,
                          std::span<int32_t> projected) const {
  const PackedDescriptors packed(kernel_, descriptors);
  std::vector<uint32_t> all(packed.count());
  std::iota(all.begin(), all.end(), 0);

  ClassBest none;
  none.fill(kNoCandidate);
  std::vector<ClassBest> best(all.size(), none);
  if (probes_) {
    const auto visitors = visitorsOfCells(packed, all);
    for (size_t cell = 0; cell < cellCount(); ++cell) searchCell(cell, packed, visitors[cell], best);
  } else {
    searchCell(0, packed, all, best);
  }
  for (const size_t i : all) writeNeighbours(best[i], packed.excess(i), out.subspan(i * each, each));

  if (projected.empty()) return;
  std::vector<uint32_t> keys(kTileRows * projection_.rows());
  forEachKeyRow(kernel_.keys, projection_.tile(0, projection_.rows()), packed, all, keys,
                [&, width = projection_rows_](size_t i, std::span<const uint32_t> negated) {
                  for (size_t j = 0; j < width; ++j)
                    projected[i * width + j] = static_cast<int32_t>(-negated[j]);
                });
}

std::vector<std::vector<uint32_t>> CpuAssigner::visitorsOfCells(const PackedDescriptors& descriptors,
                                                                std::span<const uint32_t> all) const {
  std::vector<std::vector<uint32_t>> visitors(cellCount());
  std::vector<uint32_t> keys(kTileRows * centres_.rows());
  LeastChooser chooser(cellCount(), probes_);
  forEachKeyRow(kernel_.keys, centres_.tile(0, centres_.rows()), descriptors, all, keys,
                [&](uint32_t i, std::span<const uint32_t> scores) {
                  for (const uint64_t cell : chooser.choose(scores.first(cellCount()))) {
                    visitors[static_cast<uint32_t>(cell)].push_back(i);
                  }
                });
  return visitors;
}

void CpuAssigner::searchCell(size_t cell, const PackedDescriptors& descriptors,
                             std::span<const uint32_t> visitors, std::span<ClassBest> best) const {
  std::array<uint32_t, kTileRows * kNeighbourClasses> keys;
  const size_t end = layout_.starts[cell + 1];
  for (size_t begin = layout_.starts[cell]; begin < end; begin += blockRows()) {
    const uint32_t* centroid_in = &layout_.centroid_in[begin];
    forEachKeyRow(kernel_.least_keys, centroids_.tile(begin, std::min(end, begin + blockRows())), descriptors,
                  visitors, keys, [&, bits = tag_bits_](size_t i, std::span<const uint32_t> least) {
                    for (size_t c = 0; c < kNeighbourClasses; ++c) {
                      if (least[c] == UINT32_MAX) continue;
                      const size_t row = (least[c] & ((1U << bits) - 1)) * kNeighbourClasses + c;
                      best[i][c] = std::min(best[i][c], Candidate{least[c] >> bits} << 32 | centroid_in[row]);
                    }
                  });
  }
}

void CpuAssigner::allocateSums() {
  sums_.counts.resize(count_);
  sums_.sums.resize(count_ * dimension_);
}

void CpuAssigner::accumulate(ByteRows descriptors) {
  std::vector<Neighbour> found(descriptors.count());
  nearest(descriptors, 1, found);
  allocateSums();
  for (const Neighbour& neighbour : found) sums_.objective += neighbour.distance;
  // Each thread owns a range of centroids, so that none needs its own copy of the sums.
  parallelFor(count_, count_ / threadCount() + 1, [&, dimension = dimension_](size_t begin, size_t end) {
    for (size_t i = 0; i < found.size(); ++i) {
      const size_t centroid = found[i].centroid;
      if (centroid < begin || centroid >= end) continue;
      ++sums_.counts[centroid];
      uint64_t* sum = &sums_.sums[centroid * dimension];
      const uint8_t* descriptor = descriptors.row(i);
      for (size_t j = 0; j < dimension; ++j) sum[j] += descriptor[j];
    }
  });
}

CentroidSums CpuAssigner::takeSums() {
  allocateSums();
  return std::exchange(sums_, {});
}

}  // namespace

std::unique_ptr<Assigner> makeCpuAssigner(const Codebook& codebook) {
  return std::make_unique<CpuAssigner>(codebook);
}

}  // namespace micc
