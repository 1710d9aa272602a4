#include "libmicc/features/selection.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>

#include "libmicc/io/radix_sort.h"

namespace micc {
namespace {

// A peak nearer to an edge than this many scales is described mostly by what is not in the picture.
constexpr float kEdgeMargin = 2.5F;
// Peaks compete within about this share of the picture, which holds three of 300 if they are spread evenly.
constexpr float kNeighbourhoodShare = 0.01F;

// Counts peaks by neighbourhood. Each is shared among four nodes of a grid, so that a small shift changes
// little. The grid is centred, so a mirrored picture gets the same counts.
class Crowd {
 public:
  explicit Crowd(Size picture)
      : per_pixel_(1 / std::sqrt(kNeighbourhoodShare * picture.width * picture.height)),
        columns_(static_cast<int>(picture.width * per_pixel_) + 3),
        rows_(static_cast<int>(picture.height * per_pixel_) + 3),
        left_((columns_ - 1 - (picture.width - 1) * per_pixel_) / 2),
        top_((rows_ - 1 - (picture.height - 1) * per_pixel_) / 2),
        counts_(static_cast<size_t>(columns_) * rows_) {}

  // Adds a peak, and returns how many were near it before.
  float join(const Peak& peak) {
    const float x = left_ + peak.x * per_pixel_;
    const float y = top_ + peak.y * per_pixel_;
    const int column = static_cast<int>(x);
    const int row = static_cast<int>(y);
    const std::array share_x = {column + 1 - x, x - column};
    const std::array share_y = {row + 1 - y, y - row};
    float near = 0;
    for (int corner = 0; corner < 4; ++corner) {
      const float share = share_x[corner % 2] * share_y[corner / 2];
      float& count = counts_[(row + corner / 2) * columns_ + column + corner % 2];
      near += share * count;
      count += share;
    }
    return near;
  }

 private:
  float per_pixel_;
  int columns_;
  int rows_;
  float left_;
  float top_;
  std::vector<float> counts_;
};

// The bits of positive floats are in the order of their values.
void sortStrongestFirst(std::vector<Peak>& peaks) {
  radixSort(peaks, 32, [](const Peak& peak) { return ~std::bit_cast<uint32_t>(peak.response); });
}

}  // namespace

std::vector<Peak> selectPeaks(std::vector<Peak> peaks, size_t count, Size picture) {
  std::erase_if(peaks, [&](const Peak& peak) {
    const float room = std::min({peak.x, peak.y, picture.width - 1 - peak.x, picture.height - 1 - peak.y});
    return room < kEdgeMargin * peak.scale;
  });
  if (peaks.empty()) return peaks;
  // Coarse peaks are the ones that survive blur and reduction.
  for (Peak& peak : peaks) peak.response *= peak.scale;
  sortStrongestFirst(peaks);
  // A power of 1 leaves captions too many of the features; 2 gives too many to noise in flat areas.
  Crowd crowd(picture);
  for (Peak& peak : peaks) {
    const float rank = 1 + crowd.join(peak);
    peak.response /= rank * std::sqrt(rank);
  }
  sortStrongestFirst(peaks);
  peaks.resize(std::min(count, peaks.size()));
  return peaks;
}

}  // namespace micc
