// Resampling is one kernel, which blends whole rows, applied twice with a transposition in between.
#include "libmicc/video/image.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <map>
#include <span>
#include <utility>

#include "libmicc/io/cpu.h"
#include "libmicc/video/blend.h"

namespace micc {
namespace {

constexpr int kLanes = 16;

using ByteVector = uint8_t __attribute__((vector_size(kLanes)));

// Rounding the running total keeps each row's sum exact.
Blend planBlend(int64_t source_rows, int64_t rows) {
  // Lengths are in units that make a source row `unit` high. When enlarging, covering a whole source
  // row's height interpolates linearly.
  const int64_t unit = 2 * rows;
  const int64_t reach = std::max(source_rows, rows);
  Blend blend;
  for (int64_t y = 0; y < rows; ++y) {
    const int64_t centre = (2 * y + 1) * source_rows;
    const int64_t top = std::max<int64_t>(centre - reach, 0);
    const int64_t span = std::min(centre + reach, unit * source_rows) - top;
    Blend::Row& row = blend.rows.emplace_back(
        Blend::Row{static_cast<int>(top / unit), 0, static_cast<int>(blend.weights.size())});
    for (int64_t given = 0; given < kWholeWeight; ++row.count) {
      const int64_t covered = std::min((row.first + row.count + 1) * unit - top, span);
      const int64_t total = (covered * kWholeWeight + span / 2) / span;
      blend.weights.push_back(total - std::exchange(given, total));
    }
  }
  return blend;
}

// One row, kBytes pixels at a time. It is at least that wide.
template <int kBytes>
[[gnu::always_inline]] inline void blendRow(Plane source, std::span<const uint16_t> weights, uint8_t* out) {
  using Pairs [[gnu::vector_size(std::max(kBytes, 2))]] = uint16_t;
  for (int next = 0; next < source.width; next += kBytes) {
    const int x = std::min(next, source.width - kBytes);
    Pairs even = Pairs{} + kWholeWeight / 2;
    Pairs odd = even;
    const uint8_t* row = source.data + x;
    for (size_t tap = 0; tap < weights.size(); ++tap) {
      Pairs pairs{};
      std::memcpy(&pairs, row + static_cast<ptrdiff_t>(tap) * source.stride, kBytes);
      even += (pairs & 0xff) * weights[tap];
      odd += (pairs >> 8) * weights[tap];
    }
    const Pairs blended = (even >> 8) | (odd & 0xff00);
    std::memcpy(out + x, &blended, kBytes);
  }
}

MICC_VECTORISED void blendRows(Plane source, const Blend& blend, bool flip, Image& result) {
  for (int y = 0; y < result.height; ++y) {
    const auto [first, count, first_weight] = blend.rows[y];
    const std::span weights(&blend.weights[first_weight], count);
    const Plane covered{source.row(first), source.width, count, source.stride};
    uint8_t* out = result.row(flip ? result.height - 1 - y : y);
    if (source.width >= 2 * kLanes) {
      blendRow<2 * kLanes>(covered, weights, out);
    } else {
      blendRow<1>(covered, weights, out);
    }
  }
}

Image withRows(Plane source, int rows, bool flip) {
  Image result(source.width, rows);
  blendRows(source, blendFor(source.height, rows), flip, result);
  return result;
}

using Block = std::array<ByteVector, kLanes>;

[[gnu::always_inline]] inline Block interleaved(const Block& rows) {
  Block result;
#pragma GCC unroll 8
  for (int i = 0; i < kLanes / 2; ++i) {
    const ByteVector a = rows[i];
    const ByteVector b = rows[i + kLanes / 2];
    result[2 * i] = __builtin_shufflevector(a, b, 0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23);
    result[2 * i + 1] =
        __builtin_shufflevector(a, b, 8, 24, 9, 25, 10, 26, 11, 27, 12, 28, 13, 29, 14, 30, 15, 31);
  }
  return result;
}

void transposeBlock(Plane source, int x, int y, uint8_t* out) {
  Block block;
#pragma GCC unroll 16
  for (int i = 0; i < kLanes; ++i) std::memcpy(&block[i], source.row(y + i) + x, kLanes);
  block = interleaved(interleaved(interleaved(interleaved(block))));
#pragma GCC unroll 16
  for (ptrdiff_t i = 0; i < kLanes; ++i) std::memcpy(out + i * source.height, &block[i], kLanes);
}

Image transposed(const Image& source) {
  Image result(source.height, source.width);
  if (source.width < kLanes || source.height < kLanes) {
    for (int y = 0; y < source.height; ++y) {
      for (int x = 0; x < source.width; ++x) result.row(x)[y] = source.row(y)[x];
    }
    return result;
  }
  for (int y = 0; y < source.height; y += kLanes) {
    const int top = std::min(y, source.height - kLanes);
    for (int x = 0; x < source.width; x += kLanes) {
      const int left = std::min(x, source.width - kLanes);
      transposeBlock(planeOf(source), left, top, result.row(left) + top);
    }
  }
  return result;
}

}  // namespace

// Planning costs more than blending a small picture, and a video has the same few sizes throughout.
const Blend& blendFor(int source_rows, int rows) {
  constexpr size_t kBlendsKept = 32;
  thread_local std::map<std::pair<int, int>, Blend> blends;
  if (const auto known = blends.find({source_rows, rows}); known != blends.end()) return known->second;
  if (blends.size() == kBlendsKept) blends.clear();
  return blends[{source_rows, rows}] = planBlend(source_rows, rows);
}

Size sizeWithin(Size size, int area) {
  const double present = static_cast<double>(size.width) * size.height;
  if (area <= 0 || present <= area) return size;
  const double scale = std::sqrt(area / present);
  const auto scaled = [&](int side) {
    return std::clamp(static_cast<int>(std::lround(side * scale)), 1, area);
  };
  return {scaled(size.width), scaled(size.height)};
}

Image resample(Plane source, Size size, Orientation orientation) {
  if (orientation.transpose) std::swap(size.width, size.height);
  Image result = withRows(source, size.height, orientation.flip_rows);
  if (size.width == source.width && !orientation.flip_columns && !orientation.transpose) return result;
  result = withRows(planeOf(transposed(result)), size.width, orientation.flip_columns);
  return orientation.transpose ? result : transposed(result);
}

Image shrink(const Image& image, int area) {
  const Size present{image.width, image.height};
  const Size wanted = sizeWithin(present, area);
  return wanted == present ? image : resample(planeOf(image), wanted);
}

}  // namespace micc
