#include "libmicc/proof/lineage.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

#include "libmicc/io/cpu.h"

namespace micc {
namespace {

// In pixels of the band, which has half the picture's each way.
constexpr int kBlockSide = 8;
// Blocks with less energy are flat, such as black bars.
constexpr double kFlatEnergy = 0.02;
constexpr double kBinsPerOctave = 3;
// A block whose difference has more energy than this, and is unlike both pictures, holds an edit.
constexpr double kMostCodingEnergy = 8;

// The picture smoothed by (1 2 1) each way, at every second pixel.
MICC_VECTORISED std::vector<float> halved(Plane plane, Size size) {
  std::vector<float> half(static_cast<size_t>(size.width) * size.height);
  std::vector<int16_t> smoothed(plane.width);
  int16_t* columns = smoothed.data();
  for (int y = 0; y < size.height; ++y) {
    const uint8_t* above = plane.row(2 * y);
    const uint8_t* row = plane.row(2 * y + 1);
    const uint8_t* below = plane.row(2 * y + 2);
#pragma omp simd
    for (int x = 0; x < plane.width; ++x) columns[x] = above[x] + 2 * row[x] + below[x];
    float* out = half.data() + static_cast<size_t>(y) * size.width;
#pragma omp simd
    for (ptrdiff_t x = 0; x < size.width; ++x)
      out[x] = (columns[2 * x] + 2 * columns[2 * x + 1] + columns[2 * x + 2]) * (1.0F / 16);
  }
  return half;
}

// What is left of the pixel after the next one in `rows`, once its smoothed surroundings are taken away.
[[gnu::always_inline]] inline float bandAt(const float* rows, ptrdiff_t stride) {
  const auto across = [](const float* row) { return row[0] + 2 * row[1] + row[2]; };
  return rows[stride + 1] -
         (across(rows) + 2 * across(rows + stride) + across(rows + 2 * stride)) * (1.0F / 16);
}

// Column by column, over one row of blocks: the squares of the first band, the second and their difference.
MICC_VECTORISED void sumSquares(const float* first, const float* second, ptrdiff_t stride, ptrdiff_t count,
                                float* sums) {
  for (int y = 0; y < kBlockSide; ++y, first += stride, second += stride) {
#pragma omp simd
    for (ptrdiff_t x = 0; x < count; ++x) {
      const float a = bandAt(first + x, stride);
      const float b = bandAt(second + x, stride);
      sums[x] += a * a;
      sums[count + x] += b * b;
      sums[2 * count + x] += (a - b) * (a - b);
    }
  }
}

}  // namespace

void Lineage::Energies::add(const Energies& other, double share) {
  blocks += share * other.blocks;
  both += share * other.both;
  surplus += share * other.surplus;
  difference += share * other.difference;
}

void Lineage::add(Plane first, Plane second) {
  const Size size = {(first.width - 1) / 2, (first.height - 1) / 2};
  const std::vector<float> a = halved(first, size);
  const std::vector<float> b = halved(second, size);
  const int columns = (size.width - 2) / kBlockSide * kBlockSide;
  for (int top = 0; top + kBlockSide + 2 <= size.height; top += kBlockSide) {
    std::vector<float> sums(3 * columns);
    sumSquares(&a[top * size.width], &b[top * size.width], size.width, columns, sums.data());
    for (int left = 0; left < columns; left += kBlockSide) {
      const auto mean = [&](int kind) {
        const float* start = &sums[kind * columns + left];
        return std::accumulate(start, start + kBlockSide, 0.0F) / (kBlockSide * kBlockSide);
      };
      const Energies block = {1, mean(0) + mean(1), mean(0) - mean(1), mean(2)};
      if (block.both < kFlatEnergy || block.difference > std::max(kMostCodingEnergy, block.both / 2))
        continue;
      const auto bin =
          static_cast<size_t>(kBinsPerOctave * std::log2(static_cast<float>(block.both / kFlatEnergy)));
      by_detail_[std::min(bin, by_detail_.size() - 1)].add(block, 1);
    }
  }
}

void Lineage::add(const Lineage& other) {
  for (size_t bin = 0; bin < by_detail_.size(); ++bin) by_detail_[bin].add(other.by_detail_[bin], 1);
}

Lineage::Energies Lineage::between(double low, double high) const {
  double all = 0;
  for (const Energies& bin : by_detail_) all += bin.blocks;
  Energies means;
  double before = 0;
  for (const Energies& bin : by_detail_) {
    const double within = std::min(before + bin.blocks, high * all) - std::max(before, low * all);
    if (within > 0) means.add(bin, within / bin.blocks / ((high - low) * all));
    before += bin.blocks;
  }
  return means;
}

Advantage Lineage::advantage(int sign) const {
  const Energies weak = between(0.4, 0.8);
  const Energies strong = between(0.9, 1);
  if (strong.difference == 0) return {};
  const double own = sign * strong.surplus - std::max(sign * weak.surplus, 0.0);
  const double lacking = std::max(sign * weak.surplus / weak.both, sign * strong.surplus / strong.both);
  return {own / strong.difference, 2 * own / strong.both, 2 * (lacking + strong.difference / strong.both)};
}

}  // namespace micc
