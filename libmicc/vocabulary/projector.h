// What training the Hamming embedding and applying it have in common.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "libmicc/device/device.h"
#include "libmicc/vocabulary/vocabulary.h"

namespace micc {

// A descriptor has two sides: itself and its mirror image. Each gives half of the signature. Mirroring a
// picture only exchanges the sides, which is why a code's mirror image is known exactly.
constexpr size_t kSideBits = 32;

// The first `dimension` bytes of both sides of each descriptor, as consecutive rows.
std::vector<uint8_t> sideRows(ByteRows descriptors, size_t dimension);

// The rows that are compared with the centroids. They may lie in `storage`.
ByteRows centroidRows(const VocabularyOutline& outline, ByteRows descriptors, std::vector<uint8_t>& storage);

// kSideBits rows of `dimension` (64 or 128) weights, each 1 or -1, so that a projection fits int16_t. They
// are orthogonal to each other and, at 128, to each other's mirror images.
std::vector<int8_t> projectionRows(size_t dimension);

// Two rows for each descriptor: row 2i is descriptor i, and row 2i + 1 its mirror image.
struct Sides {
  std::vector<uint8_t> bytes;
  size_t dimension;
  size_t each;
  std::vector<Neighbour> neighbours;
  std::vector<int32_t> projected;

  ByteRows rows() const { return {bytes, dimension}; }
  std::span<const Neighbour> neighboursOf(size_t row) const { return {&neighbours[row * each], each}; }
  const int32_t* projectionOf(size_t row) const { return &projected[row * kSideBits]; }
  // 0 or 1: the side that wins ties. It goes by content, so a mirror image breaks its ties the same way.
  size_t leadingSide(size_t descriptor) const;
};

// Thread-safe.
class Projector {
 public:
  // Throws a FileError unless the vocabulary is one of SIFT descriptors.
  Projector(const Vocabulary& vocabulary, const DeviceOptions& device, uint64_t expected_descriptors);

  Sides project(ByteRows descriptors, size_t each) const;

 private:
  size_t dimension_;
  std::unique_ptr<Assigner> assigner_;
};

}  // namespace micc
