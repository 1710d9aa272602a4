#include "libmicc/proof/cells.h"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "libmicc/io/cpu.h"

namespace micc {
namespace {

constexpr int kVectorCells = 8;

constexpr float kPixelShare = 1.0F / (kCellSide * kCellSide);

// Neighbouring cells, each in one 32-bit lane.
[[gnu::always_inline]] inline void compareCells(Plane first, Plane second, int x, float* distances,
                                                float* shifts) {
  constexpr int kBytes = kVectorCells * kCellSide;
  using Bytes [[gnu::vector_size(kBytes)]] = uint8_t;
  using Pairs [[gnu::vector_size(kBytes)]] = uint16_t;
  using Lanes [[gnu::vector_size(kBytes)]] = int32_t;
  using Means [[gnu::vector_size(kBytes)]] = float;
  Pairs above = {};
  Pairs below = {};
#pragma GCC unroll 4
  for (int y = 0; y < kCellSide; ++y) {
    Bytes a;
    Bytes b;
    std::memcpy(&a, first.row(y) + x, kBytes);
    std::memcpy(&b, second.row(y) + x, kBytes);
    const Bytes least = a < b ? a : b;
    const auto more = reinterpret_cast<Pairs>(a - least);
    const auto less = reinterpret_cast<Pairs>(b - least);
    above += (more & 0xff) + (more >> 8);
    below += (less & 0xff) + (less >> 8);
  }
  const Lanes more = (reinterpret_cast<Lanes>(above) & 0xffff) + (reinterpret_cast<Lanes>(above) >> 16);
  const Lanes less = (reinterpret_cast<Lanes>(below) & 0xffff) + (reinterpret_cast<Lanes>(below) >> 16);
  const Means distance = __builtin_convertvector(more + less, Means) * kPixelShare;
  const Means shift = __builtin_convertvector(more - less, Means) * kPixelShare;
  std::memcpy(distances, &distance, kBytes);
  std::memcpy(shifts, &shift, kBytes);
}

[[gnu::always_inline]] inline void compareCell(Plane first, Plane second, int left, float& distance,
                                               float& shift) {
  int distances = 0;
  int shifts = 0;
  for (int i = 0; i < kCellSide * kCellSide; ++i) {
    const int x = left + i % kCellSide;
    const int difference = first.row(i / kCellSide)[x] - second.row(i / kCellSide)[x];
    distances += std::abs(difference);
    shifts += difference;
  }
  distance = distances * kPixelShare;
  shift = shifts * kPixelShare;
}

MICC_VECTORISED void compareAllCells(Plane first, Plane second, CellDifferences& result) {
  const Size size = result.distance.size;
  const int vectored = first.width / kCellSide >= kVectorCells ? first.width / kCellSide : 0;
  for (int row = 0; row < size.height; ++row) {
    const int top = std::min(row * kCellSide, first.height - kCellSide);
    const Plane a{first.row(top), 0, 0, first.stride};
    const Plane b{second.row(top), 0, 0, second.stride};
    float* distances = result.distance.values.data() + row * size.width;
    float* shifts = result.shift.values.data() + row * size.width;
    for (int next = 0; next < vectored; next += kVectorCells) {
      const int cell = std::min(next, vectored - kVectorCells);
      compareCells(a, b, cell * kCellSide, distances + cell, shifts + cell);
    }
    for (int cell = vectored; cell < size.width; ++cell) {
      const int left = std::min(cell * kCellSide, first.width - kCellSide);
      compareCell(a, b, left, distances[cell], shifts[cell]);
    }
  }
}

CellMap cellsCovering(Plane plane) {
  const Size size = {(plane.width + kCellSide - 1) / kCellSide, (plane.height + kCellSide - 1) / kCellSide};
  return {size, std::vector<float>(static_cast<size_t>(size.width) * size.height)};
}

MICC_VECTORISED void addValues(float* sums, const float* values, size_t count, float weight) {
#pragma omp simd
  for (size_t i = 0; i < count; ++i) sums[i] += weight * values[i];
}

// Sums of floats depend on the order of adding. These are added in the same order on every processor.
constexpr size_t kSumLanes = 16;

template <typename Term>
[[gnu::always_inline]] inline float sumOver(size_t count, Term term) {
  float lanes[kSumLanes] = {};
  const size_t whole = count - count % kSumLanes;
  for (size_t at = 0; at < whole; at += kSumLanes) {
#pragma omp simd
    for (size_t lane = 0; lane < kSumLanes; ++lane) lanes[lane] += term(at + lane);
  }
  float sum = 0;
  for (size_t at = whole; at < count; ++at) sum += term(at);
  for (const float lane : lanes) sum += lane;
  return sum;
}

}  // namespace

CellDifferences cellDifferences(Plane first, Plane second) {
  CellDifferences result{cellsCovering(first), cellsCovering(first)};
  compareAllCells(first, second, result);
  return result;
}

CellMap cellDetail(Plane plane) {
  const auto from = [&](int x, int y) {
    return Plane{plane.row(y) + x, plane.width - 1, plane.height - 1, plane.stride};
  };
  CellDifferences across{cellsCovering(plane), cellsCovering(plane)};
  compareAllCells(from(0, 0), from(1, 0), across);
  CellMap detail = across.distance;
  compareAllCells(from(0, 0), from(0, 1), across);
  addCells(detail, across.distance);
  return detail;
}

// Whole grids are added, moved by a row or a cell, and the windows that wrapped round are then left out.
CellMap windowMeans(const CellMap& cells, Size shape) {
  const int stride = cells.size.width;
  shape = {std::min(shape.width, stride), std::min(shape.height, cells.size.height)};
  const Size size = {stride - shape.width + 1, cells.size.height - shape.height + 1};
  std::vector<float> columns(static_cast<size_t>(stride) * size.height);
  for (int y = 0; y < shape.height; ++y)
    addValues(columns.data(), &cells.values[y * stride], columns.size(), 1);
  CellMap means{size, std::vector<float>(columns.size() - shape.width + 1)};
  const float share = 1.0F / static_cast<float>(shape.width * shape.height);
  for (int x = 0; x < shape.width; ++x)
    addValues(means.values.data(), &columns[x], means.values.size(), share);
  for (int y = 1; y < size.height; ++y)
    std::memmove(&means.values[y * size.width], &means.values[y * stride], size.width * sizeof(float));
  means.values.resize(static_cast<size_t>(size.width) * size.height);
  return means;
}

void addCells(CellMap& sum, const CellMap& cells, float weight) {
  sum.size = cells.size;
  sum.values.resize(cells.values.size());
  addValues(sum.values.data(), cells.values.data(), cells.values.size(), weight);
}

MICC_VECTORISED float meanOf(const CellMap& cells) {
  const float* values = cells.values.data();
  return sumOver(cells.values.size(), [=](size_t i) { return values[i]; }) / cells.values.size();
}

// As integers, numbers that are not negative keep their order, and the compiler vectorises their maximum.
MICC_VECTORISED float largestDeviation(const CellMap& cells, float centre) {
  const float* values = cells.values.data();
  const size_t count = cells.values.size();
  int32_t largest = 0;
#pragma omp simd reduction(max : largest)
  for (size_t i = 0; i < count; ++i) {
    const auto deviation = __builtin_bit_cast(int32_t, std::fabs(values[i] - centre));
    largest = deviation > largest ? deviation : largest;
  }
  return __builtin_bit_cast(float, largest);
}

MICC_VECTORISED float weightedDeviation(const CellMap& cells, float centre, const CellMap& weights,
                                        float most_weight) {
  const float* values = cells.values.data();
  const float* given = weights.values.data();
  const auto weight = [=](size_t i) { return given[i] < most_weight ? given[i] : most_weight; };
  const size_t count = cells.values.size();
  // The extra weight keeps a few cells from speaking for a picture that is otherwise flat.
  constexpr float kFewCells = 16;
  return sumOver(count, [=](size_t i) { return weight(i) * std::fabs(values[i] - centre); }) /
         (sumOver(count, weight) + kFewCells * most_weight);
}

}  // namespace micc
