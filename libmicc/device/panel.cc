#include "libmicc/device/panel.h"

#include <algorithm>
#include <cstring>

namespace micc {
namespace {

constexpr int kCentroidOffset = 128;

uint32_t sumOfSquares(const uint8_t* bytes, size_t count) {
  uint32_t sum = 0;
  for (size_t i = 0; i < count; ++i) sum += bytes[i] * bytes[i];
  return sum;
}

uint32_t excessOf(const uint8_t* bytes, size_t count) {
  uint32_t sum = 0;
  for (size_t i = 0; i < count; ++i)
    sum += static_cast<uint16_t>(bytes[i] * (2 * kCentroidOffset - bytes[i]));
  return sum;
}

}  // namespace

Panel::Panel(const DotKernel& kernel, size_t dimension, size_t rows, int shift)
    : kernel_(kernel),
      dimension_(dimension),
      shift_(shift),
      weights_(roundUp(rows, kGroupRows) * roundUp(dimension, kRowPadding) * kernel.element_bytes /
               sizeof(CacheLine)),
      biases_(roundUp(rows, kGroupRows), UINT32_MAX) {}

void Panel::setCentroid(size_t row, const uint8_t* centroid, uint32_t tag) {
  std::array<int8_t, kMaxDimension> weights;
  for (size_t i = 0; i < dimension_; ++i) weights[i] = static_cast<int8_t>(centroid[i] - kCentroidOffset);
  setWeights(row, weights.data());
  biases_[row] = sumOfSquares(centroid, dimension_) << (shift_ - 1) | tag;
}

void Panel::setWeights(size_t row, const int8_t* weights) {
  const size_t row_bytes = roundUp(dimension_, kRowPadding) * kernel_.element_bytes;
  std::array<int16_t, kMaxDimension> elements;
  std::memset(elements.data(), 0, row_bytes);
  if (kernel_.element_bytes == 1) {
    std::memcpy(elements.data(), weights, dimension_);
  } else {
    std::copy_n(weights, dimension_, elements.begin());
  }
  const auto* from = reinterpret_cast<const uint8_t*>(elements.data());
  auto* panel = reinterpret_cast<uint8_t*>(weights_.data());
  if (kernel_.interleaved) {
    constexpr size_t kLane = sizeof(uint32_t);
    uint8_t* to = panel + row / kGroupRows * kGroupRows * row_bytes + row % kGroupRows * kLane;
    for (size_t i = 0; i < row_bytes; i += kLane) std::memcpy(to + i * kGroupRows, from + i, kLane);
  } else {
    std::memcpy(panel + row * row_bytes, from, row_bytes);
  }
  biases_[row] = 0;
}

Tile Panel::tile(size_t begin, size_t end) const {
  const size_t padded = roundUp(dimension_, kRowPadding);
  return {.weights = weights_.data() + begin * padded * kernel_.element_bytes / sizeof(CacheLine),
          .biases = biases_.data() + begin,
          .groups = (end - begin) / kGroupRows,
          .dimension = padded,
          .shift = shift_};
}

PackedDescriptors::PackedDescriptors(const DotKernel& kernel, ByteRows descriptors)
    : first_(descriptors.bytes.data()),
      stride_(roundUp(descriptors.dimension, kRowPadding) * kernel.element_bytes),
      excess_(descriptors.count()) {
  const size_t dimension = descriptors.dimension;
  for (size_t i = 0; i < count(); ++i) excess_[i] = excessOf(descriptors.row(i), dimension);
  if (stride_ == dimension) return;
  copy_.resize(count() * stride_ / sizeof(uint16_t));
  first_ = reinterpret_cast<const uint8_t*>(copy_.data());
  for (size_t i = 0; i < count(); ++i) {
    uint16_t* to = copy_.data() + i * stride_ / sizeof(uint16_t);
    if (kernel.element_bytes == 1) {
      std::memcpy(to, descriptors.row(i), dimension);
    } else {
      std::copy_n(descriptors.row(i), dimension, to);
    }
  }
}

}  // namespace micc
