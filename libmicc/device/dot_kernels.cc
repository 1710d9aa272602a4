#include "libmicc/device/dot_kernels.h"

#include <algorithm>
#include <cstring>

#ifdef __x86_64__
#include <immintrin.h>
#elif defined(__aarch64__)
#include <arm_neon.h>
#endif

// Sums stay in registers only if the loops over them are unrolled.
#define MICC_UNROLL _Pragma("GCC unroll 8")

namespace micc {
namespace {

template <bool kLeast>
void portableKeys(const Tile& tile, uint32_t* out) {
  const size_t rows = tile.groups * kGroupRows;
  // Spelling out that no remainder is left lets the compiler vectorise at -O2.
  const size_t dimension = tile.dimension / kRowPadding * kRowPadding;
  std::array<const int16_t*, kTileRows> descriptors{};
  for (size_t d = 0; d < kTileRows; ++d) descriptors[d] = static_cast<const int16_t*>(tile.descriptors[d]);
  if (kLeast) std::fill_n(out, kTileRows * kNeighbourClasses, UINT32_MAX);
  for (size_t row = 0; row < rows; ++row) {
    const int16_t* weights = static_cast<const int16_t*>(tile.weights) + row * dimension;
    int32_t dots[kTileRows] = {};
    for (size_t i = 0; i < dimension; ++i) {
      MICC_UNROLL for (size_t d = 0; d < kTileRows; ++d) dots[d] += descriptors[d][i] * weights[i];
    }
    MICC_UNROLL for (size_t d = 0; d < kTileRows; ++d) {
      const uint32_t key = tile.biases[row] - (static_cast<uint32_t>(dots[d]) << tile.shift);
      uint32_t& place = out[kLeast ? d * kNeighbourClasses + row % kNeighbourClasses : d * rows + row];
      place = kLeast ? std::min(place, key) : key;
    }
  }
}

// The elements of a descriptor that one instruction multiplies in each lane.
inline int32_t laneAt(const void* descriptor, size_t step) {
  int32_t lane = 0;
  std::memcpy(&lane, static_cast<const char*>(descriptor) + step * sizeof lane, sizeof lane);
  return lane;
}

#ifdef __x86_64__

#define MICC_AVX2 __attribute__((target("avx2")))
#define MICC_VNNI __attribute__((target("avx512f,avx512bw,avx512dq,avx512vl,avx512vnni")))

// Elements are 16 bits wide because vpmaddubsw, which takes bytes, saturates above 7 bits.
template <bool kLeast>
MICC_AVX2 void avx2Keys(const Tile& tile, uint32_t* out) {
  const size_t steps = tile.dimension / 2;
  const auto* weights = static_cast<const __m256i*>(tile.weights);
  const auto* biases = reinterpret_cast<const __m256i*>(tile.biases);
  auto* keys = reinterpret_cast<__m256i*>(out);
  if (kLeast) std::fill_n(out, kTileRows * kNeighbourClasses, UINT32_MAX);
  for (size_t group = 0; group < tile.groups; ++group) {
    __m256i dots[kTileRows][2] = {};
    for (size_t step = 0; step < steps; ++step, weights += 2) {
      MICC_UNROLL for (size_t d = 0; d < kTileRows; ++d) {
        const __m256i pair = _mm256_set1_epi32(laneAt(tile.descriptors[d], step));
        MICC_UNROLL for (size_t half = 0; half < 2; ++half) {
          // GCC 12 copies or spills the sums if the addition is an intrinsic.
          asm("vpaddd %1, %0, %0" : "+x"(dots[d][half]) : "x"(_mm256_madd_epi16(pair, weights[half])));
        }
      }
    }
    const __m256i shift = _mm256_set1_epi32(tile.shift);
    MICC_UNROLL for (size_t d = 0; d < kTileRows; ++d) {
      MICC_UNROLL for (size_t half = 0; half < 2; ++half) {
        const __m256i key = _mm256_sub_epi32(_mm256_loadu_si256(biases + 2 * group + half),
                                             _mm256_sllv_epi32(dots[d][half], shift));
        __m256i* place = keys + (kLeast ? d : 2 * (d * tile.groups + group) + half);
        _mm256_storeu_si256(place, kLeast ? _mm256_min_epu32(_mm256_loadu_si256(place), key) : key);
      }
    }
  }
}

using Lanes = uint32_t __attribute__((vector_size(64)));

// Works on kGroups groups from `first` on. Their keys lower `least`, or else go to `out`.
template <bool kLeast, size_t kGroups>
MICC_VNNI inline void vnniGroups(const Tile& tile, size_t first, Lanes* least, uint32_t* out) {
  const size_t steps = tile.dimension / 4;
  const Lanes* weights = static_cast<const Lanes*>(tile.weights) + first * steps;
  Lanes dots[kTileRows][kGroups] = {};
  for (size_t step = 0; step < steps; ++step) {
    Lanes column[kGroups];
    MICC_UNROLL for (size_t g = 0; g < kGroups; ++g) column[g] = weights[g * steps + step];
    MICC_UNROLL for (size_t d = 0; d < kTileRows; ++d) {
      const __m512i quad = _mm512_set1_epi32(laneAt(tile.descriptors[d], step));
      // GCC 12 copies every sum to another register and back around the intrinsic.
      MICC_UNROLL for (size_t g = 0; g < kGroups; ++g) {
        asm("vpdpbusd %2, %1, %0" : "+v"(dots[d][g]) : "v"(quad), "v"(column[g]));
      }
    }
  }
  MICC_UNROLL for (size_t d = 0; d < kTileRows; ++d) {
    Lanes lowest = least[d];
    MICC_UNROLL for (size_t g = 0; g < kGroups; ++g) {
      Lanes key;
      std::memcpy(&key, tile.biases + (first + g) * kGroupRows, sizeof key);
      key -= dots[d][g] << tile.shift;
      lowest = key < lowest ? key : lowest;
      if (!kLeast) std::memcpy(out + (d * tile.groups + first + g) * kGroupRows, &key, sizeof key);
    }
    if (kLeast) least[d] = lowest;
  }
}

template <bool kLeast>
MICC_VNNI void vnniKeys(const Tile& tile, uint32_t* out) {
  Lanes least[kTileRows];
  MICC_UNROLL for (Lanes& lanes : least) lanes = ~Lanes{};
  size_t group = 0;
  for (; group + 4 <= tile.groups; group += 4) vnniGroups<kLeast, 4>(tile, group, least, out);
  if (tile.groups & 2) vnniGroups<kLeast, 2>(tile, group, least, out);
  if (tile.groups & 1) vnniGroups<kLeast, 1>(tile, tile.groups - 1, least, out);
  if (!kLeast) return;
  for (size_t d = 0; d < kTileRows; ++d) {
    const auto low = __builtin_shufflevector(least[d], least[d], 0, 1, 2, 3, 4, 5, 6, 7);
    const auto high = __builtin_shufflevector(least[d], least[d], 8, 9, 10, 11, 12, 13, 14, 15);
    const auto lowest = low < high ? low : high;
    std::memcpy(out + d * kNeighbourClasses, &lowest, sizeof lowest);
  }
}

#elif defined(__aarch64__)

// Only later processors multiply unsigned by signed bytes. So the weights are raised by 128, and what that
// adds is taken off beforehand.
template <bool kLeast>
__attribute__((target("arch=armv8.2-a+dotprod"))) void dotProductKeys(const Tile& tile, uint32_t* out) {
  constexpr size_t kLanes = 4;
  constexpr size_t kVectors = kGroupRows / kLanes;
  const uint8x16_t raise = vdupq_n_u8(128);
  uint32_t starts[kTileRows];
  for (size_t d = 0; d < kTileRows; ++d) {
    uint32x4_t added = vdupq_n_u32(0);
    for (size_t i = 0; i < tile.dimension; i += kRowPadding)
      added = vdotq_u32(added, vld1q_u8(static_cast<const uint8_t*>(tile.descriptors[d]) + i), raise);
    starts[d] = -vaddvq_u32(added);
  }
  const auto* weights = static_cast<const uint8x16_t*>(tile.weights);
  const int32x4_t shift = vdupq_n_s32(tile.shift);
  if (kLeast) std::fill_n(out, kTileRows * kNeighbourClasses, UINT32_MAX);
  for (size_t group = 0; group < tile.groups; ++group) {
    uint32x4_t dots[kTileRows][kVectors];
    MICC_UNROLL for (size_t d = 0; d < kTileRows; ++d) {
      MICC_UNROLL for (size_t v = 0; v < kVectors; ++v) dots[d][v] = vdupq_n_u32(starts[d]);
    }
    for (size_t step = 0; step < tile.dimension / 4; ++step, weights += kVectors) {
      uint8x16_t column[kVectors];
      MICC_UNROLL for (size_t v = 0; v < kVectors; ++v) column[v] = weights[v] ^ raise;
      MICC_UNROLL for (size_t d = 0; d < kTileRows; ++d) {
        const uint8x16_t quad = vreinterpretq_u8_s32(vdupq_n_s32(laneAt(tile.descriptors[d], step)));
        MICC_UNROLL for (size_t v = 0; v < kVectors; ++v) dots[d][v] = vdotq_u32(dots[d][v], quad, column[v]);
      }
    }
    MICC_UNROLL for (size_t d = 0; d < kTileRows; ++d) {
      MICC_UNROLL for (size_t v = 0; v < kVectors; ++v) {
        const size_t row = group * kGroupRows + v * kLanes;
        const uint32x4_t key = vld1q_u32(tile.biases + row) - vshlq_u32(dots[d][v], shift);
        uint32_t* place = out + (kLeast ? d * kNeighbourClasses + v * kLanes % kNeighbourClasses
                                        : d * tile.groups * kGroupRows + row);
        vst1q_u32(place, kLeast ? vminq_u32(vld1q_u32(place), key) : key);
      }
    }
  }
}

#endif

}  // namespace

DotKernel dotKernel([[maybe_unused]] Isa isa) {
#ifdef __x86_64__
  if (isa == Isa::kAvx512) return {1, true, 512 << 10, vnniKeys<false>, vnniKeys<true>};
  if (isa == Isa::kAvx2) return {2, true, 256 << 10, avx2Keys<false>, avx2Keys<true>};
#elif defined(__aarch64__)
  if (isa == Isa::kDotProduct) return {1, true, 256 << 10, dotProductKeys<false>, dotProductKeys<true>};
#endif
  return {2, false, 256 << 10, portableKeys<false>, portableKeys<true>};
}

}  // namespace micc
