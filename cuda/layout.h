// How centroids lie in GPU memory, and how a search is cut into thread blocks. Needs no CUDA.
//
// Tensor cores multiply unsigned descriptors x by signed centroids c - 128. The search minimises
//
//   score = |c|² - 2 x·(c - 128) = distance + Σ x (256 - x),
//
// which orders centroids as distance does, is never negative and fits in 26 bits. The other six bits of a
// word hold a tag that says which centroid it was, so a pair costs one multiply-add and one minimum:
//
//   key = score << 6 | tag = base + kKeyScale * x·(c - 128),   base = |c|² << 6 | tag.
#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "libmicc/device/assigner.h"

namespace micc::cuda {

// A group is the eight columns of one tensor-core product. Column j holds a centroid of class j, so that
// each accumulator register only ever sees one class.
constexpr uint32_t kGroupColumns = 8;
static_assert(kGroupColumns == kNeighbourClasses);

// Tensor cores read a group as matrices of eight columns by this many bytes. A slab is four such parts.
constexpr uint32_t kPartBytes = 16;
constexpr uint32_t kSlabBytes = 4 * kPartBytes;
// A tile is the descriptors of one tensor-core product.
constexpr uint32_t kTileRows = 16;
// A stage is the groups that go to shared memory together. Two stages fit the 48 kB that every GPU allows.
constexpr uint32_t kStageBytes = 16384;
constexpr uint32_t kBlockWarps = 4;

// A tag is kFreshTag plus the group's place in its stage. The search clears the tag after each stage, so
// that an equal score from a later stage loses, and kFreshTag shows that this stage has won.
constexpr uint32_t kTagBits = 6;
constexpr uint32_t kTagMask = (1U << kTagBits) - 1;
constexpr uint32_t kFreshTag = 1U << (kTagBits - 1);
constexpr uint32_t kKeyScale = 0U - (2U << kTagBits);
// The key to beat at the start, and the base of an empty column.
constexpr uint32_t kNoKey = ~kTagMask;
static_assert(uint64_t{255} * 256 * kMaxDimension < (kNoKey >> kTagBits));

// Rows are padded with zeros to this many bytes. There is a search kernel for each width.
constexpr uint32_t widthFor(size_t dimension) {
  return std::max(kSlabBytes, std::bit_ceil(static_cast<uint32_t>(dimension)));
}

// A group is stored part by part, each with its eight columns in turn, and ends with their eight bases.
constexpr uint32_t groupBytes(uint32_t width) { return kGroupColumns * (width + sizeof(uint32_t)); }
constexpr uint32_t stageGroups(uint32_t width) { return kStageBytes / (kGroupColumns * width); }
static_assert(stageGroups(kSlabBytes) <= kFreshTag);

// A warp keeps its descriptors in registers. With four tiles, shared memory can feed the tensor cores.
constexpr uint32_t warpTiles(uint32_t width) { return std::clamp(512 / width, 1U, 4U); }
constexpr uint32_t blockRows(uint32_t width) { return kBlockWarps * warpTiles(width) * kTileRows; }

constexpr size_t divideUp(size_t count, size_t size) { return (count + size - 1) / size; }

struct PackedRows {
  std::vector<uint8_t> groups;
  uint32_t count = 0;  // of the rows that were packed
};

struct PackedCodebook {
  uint32_t dimension = 0;
  uint32_t width = 0;
  PackedRows centroids;
  PackedRows projection;

  // For approximate search. Each cell has whole groups to itself, in which numbers rise down each column.
  uint32_t probes = 0;  // 0 for exact search
  PackedRows centres;
  std::vector<uint32_t> cell_starts;  // each cell's first group, and then the end of the last
  std::vector<uint32_t> numbers;      // the centroid in each column of each group, or kNoCentroid
};

PackedCodebook pack(const Codebook& codebook);

// A thread block compares blockRows() descriptors with one run of groups: a cell, or a share of all.
struct SearchGrid {
  uint32_t runs = 0;
  uint32_t run_groups = 0;      // in exact search; a whole number of stages
  uint32_t blocks_per_run = 0;  // they take turns if the run has more descriptors than they hold
};

// Cuts the centroids finely enough for even a small batch to occupy all `processors` of the GPU.
SearchGrid exactGrid(size_t rows, uint32_t centroids, uint32_t width, uint32_t processors);
SearchGrid cellGrid(size_t rows, uint32_t cells, uint32_t probes, uint32_t width);

}  // namespace micc::cuda
