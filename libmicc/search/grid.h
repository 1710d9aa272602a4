// Thumbnails resampled onto one grid and reduced to their detail, so that brightness, contrast, vignetting
// and sharpness do not matter when they are compared.
#pragma once

#include <cmath>
#include <new>
#include <vector>

#include "libmicc/search/homography.h"
#include "libmicc/video/image.h"

namespace micc {

// A vector that straddles two cache lines takes twice as long to load.
template <typename Value>
struct LineAligned {
  using value_type = Value;  // NOLINT(readability-identifier-naming)
  static constexpr std::align_val_t kLine{64};

  Value* allocate(size_t count) { return static_cast<Value*>(operator new(count * sizeof(Value), kLine)); }
  void deallocate(Value* values, size_t /*count*/) { operator delete(values, kLine); }
  bool operator==(const LineAligned&) const = default;
};

// A value for each pixel of a Grid, 0 outside its mask. Empty for a blank picture.
using Detail = std::vector<float, LineAligned<float>>;

float dot(const Detail& a, const Detail& b);
// The cosine between two details; 0 if either is empty.
float correlation(const Detail& a, const Detail& b);

// The mixture of `near` with at most as much of `far` that correlates best with `target`.
Detail bestMixture(const Detail& target, const Detail& near, const Detail& far);

// Mean products of two details over one block.
struct BlockSums {
  float aa = 0;
  float bb = 0;
  float ab = 0;

  float correlation() const { return aa > 0 && bb > 0 ? ab / std::sqrt(aa * bb) : 0; }
  // The mean square of the difference.
  float error() const { return aa + bb - 2 * ab; }
  void add(const BlockSums& other, float weight) {
    *this = {aa + weight * other.aa, bb + weight * other.bb, ab + weight * other.ab};
  }
};

class Grid {
 public:
  // `mask` is 1 for the pixels to compare and 0 for the rest.
  Grid(int width, int height, const Detail& mask);

  int width() const { return width_; }
  int height() const { return height_; }

  // `map` takes the grid, as the unit square, to the image, as the unit square.
  Detail detail(const Image& image, const Homography& map) const;

  struct Block {
    int left;
    int top;
    int right;
    int bottom;
    float pixels;  // inside the mask
  };
  // Squares that lie mostly inside the mask.
  const std::vector<Block>& blocks() const { return blocks_; }
  std::vector<BlockSums> blockSums(const Detail& a, const Detail& b) const;

  // The shift d, in pixels and at most `reach` either way, for which b(p + d) is most like a(p).
  Point bestShift(const Detail& a, const Detail& b, int reach) const;

 private:
  int width_;
  int height_;
  // These five have padded rows.
  Detail xs_;
  Detail ys_;
  Detail mask_;
  // One over the mask after each of the two blurs, which makes up for what lies outside it.
  Detail fine_weights_;
  Detail coarse_weights_;
  std::vector<Block> blocks_;
};

}  // namespace micc
