// Exact integer dot products of a few descriptors with many rows, for each instruction set.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "libmicc/device/assigner.h"
#include "libmicc/io/cpu.h"

namespace micc {

// Descriptors in a tile: with four groups, their sums fill 24 of AVX-512's 32 registers.
constexpr size_t kTileRows = 6;
// Rows of weights are stored in groups of this many, one in each lane of an AVX-512 register.
constexpr size_t kGroupRows = 16;
// Rows are padded with zeros to a multiple of this many elements.
constexpr size_t kRowPadding = 16;

// A descriptor and a row of weights give the key `bias - (dot product << shift)`, modulo 2^32.
struct Tile {
  std::array<const void*, kTileRows> descriptors{};
  const void* weights = nullptr;
  const uint32_t* biases = nullptr;  // for each row of weights
  size_t groups = 0;
  size_t dimension = 0;  // padded
  int shift = 0;
};

struct DotKernel {
  // 1: descriptors are uint8_t and weights int8_t. 2: both are int16_t.
  size_t element_bytes;
  // Whether a group holds four bytes of each row in turn, rather than one whole row after another.
  bool interleaved;
  // Weights of this size stay in the second-level cache of the processors that run the kernel.
  size_t block_bytes;
  // Writes every key, descriptor after descriptor.
  void (*keys)(const Tile& tile, uint32_t* out);
  // Writes kNeighbourClasses keys for each descriptor: the least among the rows of each number modulo that.
  void (*least_keys)(const Tile& tile, uint32_t* out);
};

DotKernel dotKernel(Isa isa);

}  // namespace micc
