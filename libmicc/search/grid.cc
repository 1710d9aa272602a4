#include "libmicc/search/grid.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <numeric>
#include <tuple>
#include <utility>

#include "libmicc/io/cpu.h"

namespace micc {
namespace {

// Detail is the difference between a slight blur, which hides resampling, and a wide one.
constexpr std::array<float, 3> kFineBlur = {1, 2, 1};
constexpr std::array<float, 7> kCoarseBlur = {1, 1, 1, 1, 1, 1, 1};
constexpr int kBlurReach = kCoarseBlur.size() / 2;
// Floats in the widest vector.
constexpr size_t kGridLanes = 16;

// Small enough to isolate a caption or a person, large enough that chance seldom correlates.
constexpr int kBlockSide = 6;

MICC_VECTORISED float dotOf(const float* a, const float* b, size_t count) {
  // Separate sums let the additions overlap, and fix their order on every processor.
  using Lanes =
      float __attribute__((vector_size(kGridLanes * sizeof(float)), aligned(alignof(float)), may_alias));
  const auto* first = reinterpret_cast<const Lanes*>(a);
  const auto* second = reinterpret_cast<const Lanes*>(b);
  const size_t vectors = count / kGridLanes / 2 * 2;
  Lanes even{};
  Lanes odd{};
  for (size_t at = 0; at < vectors; at += 2) {
    even += first[at] * second[at];
    odd += first[at + 1] * second[at + 1];
  }
  even += odd;
  float sum = 0;
  for (size_t lane = 0; lane < kGridLanes / 2; ++lane) sum += even[lane] + even[lane + kGridLanes / 2];
  return std::inner_product(a + vectors * kGridLanes, a + count, b + vectors * kGridLanes, sum);
}

template <size_t kTaps>
[[gnu::always_inline]] inline float convolved(const float* middle, ptrdiff_t step,
                                              const std::array<float, kTaps>& taps) {
  const float* first = middle - kTaps / 2 * step;
  float sum = taps[0] * first[0];
#pragma GCC unroll 8
  for (size_t tap = 1; tap < kTaps; ++tap) sum += taps[tap] * first[tap * step];
  return sum;
}

// Rows with enough zeros around them to be blurred as one long row.
class PaddedRows {
 public:
  void clear(int width, int height) {
    stride_ = width + kBlurReach;
    size_ = (stride_ * height + kGridLanes - 1) / kGridLanes * kGridLanes;
    values_.assign(size_ + 2 * margin(), 0);
  }
  ptrdiff_t stride() const { return stride_; }
  size_t size() const { return size_; }
  float* data() { return &values_[margin()]; }

 private:
  size_t margin() const { return (kBlurReach * (stride_ + 1) / kGridLanes + 1) * kGridLanes; }

  ptrdiff_t stride_ = 0;
  size_t size_ = 0;
  Detail values_;
};

// A thread's room for one picture of a grid's size. Between uses, the padding is zero.
struct BlurRoom {
  Size size;
  PaddedRows values;
  PaddedRows fine;
  PaddedRows coarse;
};

BlurRoom& blurRoom(int width, int height) {
  thread_local BlurRoom room;
  if (std::exchange(room.size, {width, height}) != Size{width, height}) {
    for (PaddedRows* rows : {&room.values, &room.fine, &room.coarse}) rows->clear(width, height);
  }
  return room;
}

// Replaces the values by the weighted difference of their two blurs.
MICC_VECTORISED void subtractBlurs(BlurRoom& room, const float* fine_weights, const float* coarse_weights) {
  float* values = room.values.data();
  float* fine = room.fine.data();
  float* coarse = room.coarse.data();
  const ptrdiff_t stride = room.values.stride();
  const size_t size = room.values.size();
#pragma omp simd
  for (size_t at = 0; at < size; ++at) {
    fine[at] = convolved(values + at, stride, kFineBlur);
    coarse[at] = convolved(values + at, stride, kCoarseBlur);
  }
#pragma omp simd
  for (size_t at = 0; at < size; ++at) {
    values[at] = convolved(fine + at, 1, kFineBlur) * fine_weights[at] -
                 convolved(coarse + at, 1, kCoarseBlur) * coarse_weights[at];
  }
}

// `share` of the way from the low byte of `pair` to the high one.
[[gnu::always_inline]] inline float betweenPair(int pair, float share) {
  return static_cast<float>(pair & 255) + share * static_cast<float>((pair >> 8) - (pair & 255));
}

// Samples `image`, which is at least 2 x 2, bilinearly where `map` takes each point, times its mask.
MICC_VECTORISED void samplePoints(const Image& image, const Homography& map, const float* xs, const float* ys,
                                  const float* mask, size_t count, float* out) {
  constexpr size_t kBatch = 8 * kGridLanes;
  std::array<float, 9> m;
  std::ranges::transform(map.m, m.begin(), [](double value) { return static_cast<float>(value); });
  // Just short of the last pixel, so that there is always one to its right and one below.
  const float most_x = static_cast<float>(image.width) - 1.001F;
  const float most_y = static_cast<float>(image.height) - 1.001F;
  const int width = image.width;
  const uint8_t* pixels = image.pixels.data();
  for (size_t first = 0; first < count; first += kBatch) {
    const size_t size = std::min(kBatch, count - first);
    std::array<int, kBatch> corners;
    std::array<float, kBatch> across;
    std::array<float, kBatch> down;
#pragma omp simd
    for (size_t lane = 0; lane < size; ++lane) {
      const float x = xs[first + lane];
      const float y = ys[first + lane];
      const float inverse_depth = 1 / (m[6] * x + m[7] * y + m[8]);
      float u = (m[0] * x + m[1] * y + m[2]) * inverse_depth;
      float v = (m[3] * x + m[4] * y + m[5]) * inverse_depth;
      // These comparisons also turn a NaN into 0.
      u = u > 0 ? u : 0;
      v = v > 0 ? v : 0;
      u = u < most_x ? u : most_x;
      v = v < most_y ? v : most_y;
      corners[lane] = static_cast<int>(v) * width + static_cast<int>(u);
      across[lane] = u - static_cast<float>(static_cast<int>(u));
      down[lane] = v - static_cast<float>(static_cast<int>(v));
    }
    std::array<uint16_t, kBatch> uppers;
    std::array<uint16_t, kBatch> lowers;
#pragma GCC unroll 4
    for (size_t lane = 0; lane < size; ++lane) {
      std::memcpy(&uppers[lane], pixels + corners[lane], 2);
      std::memcpy(&lowers[lane], pixels + corners[lane] + width, 2);
    }
#pragma omp simd
    for (size_t lane = 0; lane < size; ++lane) {
      const float above = betweenPair(uppers[lane], across[lane]);
      out[first + lane] =
          (above + down[lane] * (betweenPair(lowers[lane], across[lane]) - above)) * mask[first + lane];
    }
  }
}

// The three products of `a` and `b`, summed down each column of some rows.
MICC_VECTORISED void sumColumns(const float* a, const float* b, int width, int rows, float* sums) {
  std::fill_n(sums, 3 * width, 0);
  for (int y = 0; y < rows; ++y, a += width, b += width) {
#pragma omp simd
    for (int x = 0; x < width; ++x) {
      sums[x] += a[x] * a[x];
      sums[width + x] += b[x] * b[x];
      sums[2 * width + x] += a[x] * b[x];
    }
  }
}

// Where the parabola through three evenly spaced values peaks, from the middle one.
double peakOffset(float before, float middle, float after) {
  const float bend = 2 * middle - before - after;
  return bend > 0 ? std::clamp((after - before) / (2.0 * bend), -0.5, 0.5) : 0;
}

}  // namespace

float dot(const Detail& a, const Detail& b) {
  return dotOf(a.data(), b.data(), std::min(a.size(), b.size()));
}

float correlation(const Detail& a, const Detail& b) {
  return BlockSums{dot(a, a), dot(b, b), dot(a, b)}.correlation();
}

Detail bestMixture(const Detail& target, const Detail& near, const Detail& far) {
  // The least-squares weights of the two, but for a common factor.
  const float both = dot(near, far);
  const float near_weight = dot(target, near) * dot(far, far) - dot(target, far) * both;
  const float far_weight = dot(target, far) * dot(near, near) - dot(target, near) * both;
  if (far.empty() || far_weight <= 0) return near;
  const float share = far_weight / (far_weight + std::max(near_weight, far_weight));
  Detail mixture(near.size());
#pragma omp simd
  for (size_t index = 0; index < mixture.size(); ++index)
    mixture[index] = near[index] + share * (far[index] - near[index]);
  return mixture;
}

Grid::Grid(int width, int height, const Detail& mask) : width_(width), height_(height) {
  BlurRoom& room = blurRoom(width, height);
  const size_t size = room.values.size();
  for (Detail* values : {&xs_, &ys_, &mask_}) values->resize(size);
  for (int y = 0; y < height; ++y) {
    const ptrdiff_t start = y * room.values.stride();
    std::iota(&xs_[start], &xs_[start + width], 0);
    std::fill_n(&ys_[start], width, y);
    std::copy_n(&mask[y * width], width, &mask_[start]);
  }
  const Detail none(size);
  const auto weightsOf = [&](const Detail& fine, const Detail& coarse) {
    std::ranges::copy(mask_, room.values.data());
    subtractBlurs(room, fine.data(), coarse.data());
    Detail weights(size);
    for (size_t at = 0; at < size; ++at)
      weights[at] = mask_[at] > 0 ? 1 / std::abs(room.values.data()[at]) : 0;
    return weights;
  };
  fine_weights_ = weightsOf(mask_, none);
  coarse_weights_ = weightsOf(none, mask_);

  const int columns = std::max(1, (width + kBlockSide / 2) / kBlockSide);
  const int rows = std::max(1, (height + kBlockSide / 2) / kBlockSide);
  for (int row = 0; row < rows; ++row) {
    for (int column = 0; column < columns; ++column) {
      Block block{column * width / columns, row * height / rows, (column + 1) * width / columns,
                  (row + 1) * height / rows, 0};
      for (int y = block.top; y < block.bottom; ++y) {
        for (int x = block.left; x < block.right; ++x) block.pixels += mask[y * width + x];
      }
      if (block.pixels >= kBlockSide * kBlockSide / 2.0F) blocks_.push_back(block);
    }
  }
}

Detail Grid::detail(const Image& image, const Homography& map) const {
  if (image.width < 2 || image.height < 2) return {};
  const Homography to_pixels = Homography::scaling(image.width, image.height, -0.5, -0.5) * map *
                               Homography::scaling(1.0 / width_, 1.0 / height_, 0.5 / width_, 0.5 / height_);
  BlurRoom& room = blurRoom(width_, height_);
  samplePoints(image, to_pixels, xs_.data(), ys_.data(), mask_.data(), mask_.size(), room.values.data());
  subtractBlurs(room, fine_weights_.data(), coarse_weights_.data());
  Detail values;
  values.reserve(static_cast<size_t>(width_) * height_);
  for (int y = 0; y < height_; ++y) {
    const float* row = room.values.data() + y * room.values.stride();
    values.insert(values.end(), row, row + width_);
  }
  return values;
}

std::vector<BlockSums> Grid::blockSums(const Detail& a, const Detail& b) const {
  std::vector<BlockSums> all;
  all.reserve(blocks_.size());
  std::vector<float> columns(3 * static_cast<size_t>(width_));
  int top = -1;
  for (const Block& block : blocks_) {
    if (std::exchange(top, block.top) != block.top)
      sumColumns(&a[top * width_], &b[top * width_], width_, block.bottom - top, columns.data());
    BlockSums sums;
    for (int x = block.left; x < block.right; ++x) {
      sums.aa += columns[x];
      sums.bb += columns[width_ + x];
      sums.ab += columns[2 * width_ + x];
    }
    all.push_back({sums.aa / block.pixels, sums.bb / block.pixels, sums.ab / block.pixels});
  }
  return all;
}

Point Grid::bestShift(const Detail& a, const Detail& b, int reach) const {
  // Rows run into each other at the edges, which is harmless for shifts this small.
  const auto match = [&](int x, int y) {
    const int shift = y * width_ + x;
    const size_t gap = std::abs(shift);
    return gap >= a.size() ? 0 : dotOf(&a[shift < 0 ? gap : 0], &b[shift > 0 ? gap : 0], a.size() - gap);
  };
  int best_x = 0;
  int best_y = 0;
  float best = match(0, 0);
  for (int y = -reach; y <= reach; ++y) {
    for (int x = -reach; x <= reach; ++x) {
      if (const float value = match(x, y); value > best)
        std::tie(best, best_x, best_y) = std::tuple(value, x, y);
    }
  }
  return {best_x + peakOffset(match(best_x - 1, best_y), best, match(best_x + 1, best_y)),
          best_y + peakOffset(match(best_x, best_y - 1), best, match(best_x, best_y + 1))};
}

}  // namespace micc
