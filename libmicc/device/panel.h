// Centroids and descriptors laid out for a DotKernel.
//
// Kernels multiply unsigned by signed bytes, so a centroid c is stored as c - 128. For a descriptor d, the
// score |c|^2 - 2 d.(c - 128) is the squared distance plus excess(d), the sum of d (256 - d). It is never
// negative, and small enough to share a 32-bit key with the number of the row.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "libmicc/device/dot_kernels.h"

namespace micc {

struct alignas(64) CacheLine {
  uint8_t bytes[64];
};

// Rows of weights with their biases.
class Panel {
 public:
  // At least `rows` rows. One that is never set gives the key UINT32_MAX.
  Panel(const DotKernel& kernel, size_t dimension, size_t rows, int shift);

  // The key will be score << (shift - 1) | tag.
  void setCentroid(size_t row, const uint8_t* centroid, uint32_t tag);
  // The key will be minus the dot product, if shift is 0.
  void setWeights(size_t row, const int8_t* weights);

  // A whole number of groups.
  size_t rows() const { return biases_.size(); }
  // Rows [begin, end), which are whole groups. The caller fills in the descriptors.
  Tile tile(size_t begin, size_t end) const;

 private:
  DotKernel kernel_;
  size_t dimension_;
  int shift_;
  std::vector<CacheLine> weights_;
  std::vector<uint32_t> biases_;
};

class PackedDescriptors {
 public:
  PackedDescriptors(const DotKernel& kernel, ByteRows descriptors);

  size_t count() const { return excess_.size(); }
  const void* row(size_t index) const { return first_ + index * stride_; }
  uint32_t excess(size_t index) const { return excess_[index]; }

 private:
  std::vector<uint16_t> copy_;  // empty if the kernel can read the descriptors as they are
  const uint8_t* first_;
  size_t stride_;
  std::vector<uint32_t> excess_;
};

constexpr size_t roundUp(size_t value, size_t unit) { return (value + unit - 1) / unit * unit; }

}  // namespace micc
