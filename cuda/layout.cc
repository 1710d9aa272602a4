#include "cuda/layout.h"

#include <array>
#include <cstring>
#include <numeric>

#include "cuda/host_memory.h"
#include "libmicc/device/cell_layout.h"
#include "libmicc/io/parallel.h"

namespace micc::cuda {
namespace {

// Enough to repay a thread's start.
constexpr size_t kGroupsPerTask = 2048;
// As many blocks as a multiprocessor runs at once. More only add merging: the next batch fills any gaps.
constexpr size_t kBlocksPerProcessor = 3;
// A shorter run spends too much of its time loading descriptors and merging results.
constexpr size_t kLeastRunStages = 8;
// 4 MB: the blocks that run together then find their centroids in the L2 cache.
constexpr size_t kMostRunStages = 256;
// Popular cells are visited several times as often as the mean.
constexpr size_t kCellPopularity = 2;

constexpr uint8_t kMinus128 = 0x80;  // as an exclusive or, from unsigned to signed
constexpr uint8_t kAsItIs = 0;

// Copies a row into a column and returns its squared length.
uint32_t packColumn(std::span<const uint8_t> row, uint8_t flip, uint8_t* column) {
  uint32_t norm = 0;
  for (size_t start = 0; start < row.size(); start += kPartBytes) {
    // Whole parts in a local array let the compiler use vector instructions.
    std::array<uint8_t, kPartBytes> part{};
    const size_t size = std::min<size_t>(kPartBytes, row.size() - start);
    std::memcpy(part.data(), &row[start], size);
    for (uint8_t& value : part) {
      norm += value * value;
      value ^= flip;
    }
    std::memcpy(column + start * kGroupColumns, part.data(), size);
  }
  return norm;
}

// `starts` has each run's first group, and then the end of the last.
PackedRows packRuns(ByteRows rows, uint8_t flip, std::span<const uint32_t> numbers,
                    std::span<const uint32_t> starts) {
  const uint32_t width = widthFor(rows.dimension);
  PackedRows packed{zerosInHugePages<uint8_t>(size_t{starts.back()} * groupBytes(width)),
                    static_cast<uint32_t>(rows.count())};
  parallelFor(starts.back(), kGroupsPerTask, [&](size_t begin, size_t end) {
    for (size_t group = begin; group < end; ++group) {
      const uint32_t run_start = *(std::upper_bound(starts.begin(), starts.end(), group) - 1);
      const uint32_t tag = kFreshTag + (group - run_start) % stageGroups(width);
      uint8_t* bytes = &packed.groups[group * groupBytes(width)];
      std::array<uint32_t, kGroupColumns> bases{};
      for (size_t column = 0; column < kGroupColumns; ++column) {
        const uint32_t number = numbers[group * kGroupColumns + column];
        bases[column] = kNoKey;
        if (number == kNoCentroid) continue;
        const uint32_t norm =
            packColumn({rows.row(number), rows.dimension}, flip, bytes + column * kPartBytes);
        bases[column] = norm << kTagBits | tag;
      }
      std::memcpy(bytes + kGroupColumns * width, bases.data(), sizeof bases);
    }
  });
  return packed;
}

PackedRows packInOrder(ByteRows rows, uint8_t flip) {
  const auto groups = static_cast<uint32_t>(divideUp(rows.count(), kGroupColumns));
  std::vector<uint32_t> numbers(size_t{groups} * kGroupColumns, kNoCentroid);
  std::iota(numbers.begin(), numbers.begin() + rows.count(), 0);
  return packRuns(rows, flip, numbers, std::array{0U, groups});
}

}  // namespace

PackedCodebook pack(const Codebook& codebook) {
  const size_t dimension = codebook.centroids.dimension;
  const ByteRows centres{codebook.cells.centres, dimension};
  const ByteRows projection{
      {reinterpret_cast<const uint8_t*>(codebook.projection.data()), codebook.projection.size()}, dimension};

  PackedCodebook packed;
  packed.dimension = dimension;
  packed.width = widthFor(dimension);
  packed.projection = packInOrder(projection, kAsItIs);
  // Probing every cell is exact search.
  if (codebook.cells.probes >= centres.count()) {
    packed.centroids = packInOrder(codebook.centroids, kMinus128);
    return packed;
  }
  packed.probes = codebook.cells.probes;
  packed.centres = packInOrder(centres, kMinus128);
  CellLayout layout = layOutCells(codebook, kGroupColumns);
  for (const size_t row : layout.starts) packed.cell_starts.push_back(row / kGroupColumns);
  packed.numbers = std::move(layout.centroid_in);
  packed.centroids = packRuns(codebook.centroids, kMinus128, packed.numbers, packed.cell_starts);
  return packed;
}

SearchGrid exactGrid(size_t rows, uint32_t centroids, uint32_t width, uint32_t processors) {
  const size_t blocks = divideUp(rows, blockRows(width));
  const size_t stages = std::max<size_t>(1, divideUp(centroids, kGroupColumns * stageGroups(width)));
  const size_t wanted_runs = divideUp(kBlocksPerProcessor * processors, blocks);
  const size_t run_stages = std::clamp(divideUp(stages, wanted_runs), kLeastRunStages, kMostRunStages);
  return {static_cast<uint32_t>(divideUp(stages, run_stages)),
          static_cast<uint32_t>(run_stages * stageGroups(width)), static_cast<uint32_t>(blocks)};
}

SearchGrid cellGrid(size_t rows, uint32_t cells, uint32_t probes, uint32_t width) {
  const size_t visitors = std::min(rows, divideUp(kCellPopularity * rows * probes, cells));
  return {cells, 0, static_cast<uint32_t>(divideUp(visitors, blockRows(width)))};
}

}  // namespace micc::cuda
