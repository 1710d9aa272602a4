#include "cuda/layout.h"

#include <gtest/gtest.h>

#include <array>
#include <cstring>
#include <random>

#include "libmicc/device/cpu_assigner.h"
#include "libmicc/device/gpu_trial.h"

namespace micc::cuda {
namespace {

constexpr uint32_t kH100Processors = 132;

// What the kernels compute from the packed bytes, one pair at a time.
class LayoutReader {
 public:
  LayoutReader(const PackedCodebook& packed, const uint8_t* descriptor) : packed_(packed), row_(descriptor) {}

  uint32_t dot(const PackedRows& rows, size_t group, size_t column) const {
    const uint8_t* bytes = &rows.groups.at(group * groupBytes(packed_.width) + column * kPartBytes);
    int sum = 0;
    for (size_t i = 0; i < packed_.width; ++i) {
      const int value = i < packed_.dimension ? row_[i] : 201;  // a descriptor's padding may hold anything
      sum += value * static_cast<int8_t>(bytes[i / kPartBytes * kPartBytes * kGroupColumns + i % kPartBytes]);
    }
    return sum;
  }

  uint32_t key(const PackedRows& rows, size_t group, size_t column) const {
    uint32_t base = 0;
    const size_t end = (group + 1) * groupBytes(packed_.width);
    std::memcpy(&base, &rows.groups.at(end - (kGroupColumns - column) * sizeof base), sizeof base);
    return base + kKeyScale * dot(rows, group, column);
  }

  std::vector<Neighbour> neighbours() const {
    std::vector<Neighbour> best(kGroupColumns);
    for (const auto& [begin, end] : packed_.probes > 0 ? probedCells() : exactRuns()) {
      for (size_t column = 0; column < kGroupColumns; ++column) {
        best[column] = std::min(best[column], searchRun(begin, end, column));
      }
    }
    std::ranges::sort(best);
    return best;
  }

 private:
  using Runs = std::vector<std::pair<uint32_t, uint32_t>>;

  Runs exactRuns() const {
    const SearchGrid grid = exactGrid(1, packed_.centroids.count, packed_.width, kH100Processors);
    const uint32_t groups = divideUp(packed_.centroids.count, kGroupColumns);
    Runs runs;
    for (uint32_t run = 0; run < grid.runs; ++run) {
      runs.emplace_back(run * grid.run_groups, std::min(groups, (run + 1) * grid.run_groups));
    }
    return runs;
  }

  Runs probedCells() const {
    Runs cells;
    for (uint32_t cell = 0; cell < packed_.centres.count; ++cell) {
      cells.emplace_back(key(packed_.centres, cell / kGroupColumns, cell % kGroupColumns) >> kTagBits, cell);
    }
    std::ranges::sort(cells);
    cells.resize(packed_.probes);
    for (auto& cell : cells) cell = {packed_.cell_starts[cell.second], packed_.cell_starts[cell.second + 1]};
    return cells;
  }

  Neighbour searchRun(uint32_t begin, uint32_t end, size_t column) const {
    uint32_t least = kNoKey;
    uint32_t winner = 0;
    for (uint32_t stage = begin; stage < end; stage += stageGroups(packed_.width)) {
      for (uint32_t group = stage; group < std::min(end, stage + stageGroups(packed_.width)); ++group) {
        least = std::min(least, key(packed_.centroids, group, column));
      }
      if (least & kFreshTag) winner = stage + least % kFreshTag;
      least &= ~kTagMask;
    }
    if (least == kNoKey) return {};
    uint32_t distance = least >> kTagBits;
    for (size_t i = 0; i < packed_.dimension; ++i) distance -= row_[i] * (256 - row_[i]);
    const uint32_t place = winner * kGroupColumns + column;
    return {distance, packed_.numbers.empty() ? place : packed_.numbers[place]};
  }

  const PackedCodebook& packed_;
  const uint8_t* row_;
};

void expectLayoutGivesCpuResults(const TrialShape& shape) {
  SCOPED_TRACE(testing::Message() << shape.dimension << " dimensions, " << shape.centroids << " centroids");
  const Trial trial(shape);
  const PackedCodebook packed = pack(trial.codebook());
  const auto cpu = makeCpuAssigner(trial.codebook());
  std::vector<Neighbour> wanted(kNeighbourClasses);
  std::vector<int32_t> projected(shape.projection_rows);
  for (size_t row = 0; row < shape.descriptors; ++row) {
    cpu->project(trial.descriptors().slice(row, row + 1), kNeighbourClasses, wanted, projected);
    const LayoutReader reader(packed, trial.descriptors().row(row));
    ASSERT_EQ(reader.neighbours(), wanted);
    for (size_t i = 0; i < projected.size(); ++i) {
      const uint32_t dot = reader.dot(packed.projection, i / kGroupColumns, i % kGroupColumns);
      ASSERT_EQ(static_cast<int32_t>(dot), projected[i]);
    }
  }
}

TEST(GpuLayout, KeysGiveTheCpusNeighboursAndProjections) {
  for (const TrialValues values : {TrialValues::kAny, TrialValues::kFew, TrialValues::kExtremes}) {
    expectLayoutGivesCpuResults({1, 2500, 6, 0, 0, 1, values});
    expectLayoutGivesCpuResults({65, 5, 6, 0, 0, 9, values});
    expectLayoutGivesCpuResults({128, 1201, 6, 0, 0, 64, values});
    expectLayoutGivesCpuResults({kMaxDimension, 150, 12, 0, 0, 8, values});
  }
}

TEST(GpuLayout, CellsGiveTheCpusNeighbours) {
  for (const TrialValues values : {TrialValues::kAny, TrialValues::kFew, TrialValues::kExtremes}) {
    expectLayoutGivesCpuResults({128, 1000, 8, 5, 2, 0, values});
    expectLayoutGivesCpuResults({30, 41, 8, 41, 3, 0, values});
    expectLayoutGivesCpuResults({64, 100, 8, 9, 9, 0, values});
    expectLayoutGivesCpuResults({700, 200, 8, 11, 4, 0, values});
  }
}

TEST(GpuLayout, GridsCoverEveryPairWithNoEmptyBlock) {
  std::mt19937 random(1);
  for (int round = 0; round < 5000; ++round) {
    const uint32_t width = widthFor(1 + random() % kMaxDimension / (1 + random() % 16));
    const size_t rows = 1 + random() % (1 << random() % 17);
    const uint32_t centroids = 1 + random() % (1 << random() % 25);
    const SearchGrid grid = exactGrid(rows, centroids, width, 1 + random() % 200);
    ASSERT_EQ(grid.run_groups % stageGroups(width), 0);
    ASSERT_EQ(grid.runs, divideUp(centroids, size_t{grid.run_groups} * kGroupColumns));
    ASSERT_EQ(grid.blocks_per_run, divideUp(rows, blockRows(width)));
    ASSERT_LE(size_t{grid.runs} * grid.blocks_per_run, INT32_MAX);

    const uint32_t cells = 2 + random() % 9000;
    const SearchGrid by_cell = cellGrid(rows, cells, 1 + random() % (cells - 1), width);
    ASSERT_EQ(by_cell.runs, cells);
    ASSERT_GE(by_cell.blocks_per_run, 1);
    ASSERT_LE(by_cell.blocks_per_run, grid.blocks_per_run);
  }
}

TEST(GpuLayout, OneFramesDescriptorsOccupyEveryProcessor) {
  const SearchGrid grid = exactGrid(300, 200'000, 128, kH100Processors);
  EXPECT_GE(grid.runs * grid.blocks_per_run, kH100Processors);
}

}  // namespace
}  // namespace micc::cuda
