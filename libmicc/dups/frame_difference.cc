#include "libmicc/dups/frame_difference.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace micc {
namespace {

// Differences are averaged over squares of this side: about a small letter.
constexpr int kDifferenceCell = 6;

// A cell is edited if it differs by more than `least` levels plus `factor` times the noise, which is the
// difference that a tenth of the cells exceed. Noise above `most_noise` is no longer that of a recode.
struct CellLimits {
  float least;
  float factor;
  float most_noise;
};
constexpr CellLimits kLumaLimits = {16, 4, 25};
constexpr CellLimits kChromaLimits = {16, 4, 10};
// Coding keeps a plane's mean to within these levels.
constexpr double kMostMeanShift = 5;
// Saturation may differ by this factor plus two levels, before one picture is the greyer.
constexpr double kMostSaturationRatio = 1.4;

// The mean of magnitude(i) over each cell, where i counts pixels. The last cells reach back to be whole.
template <typename Magnitude>
std::vector<float> cellMeans(int width, int height, Magnitude magnitude) {
  const int across = std::min(kDifferenceCell, width);
  const int down = std::min(kDifferenceCell, height);
  std::vector<float> means;
  std::vector<uint16_t> columns(width);
  for (int top = 0; top < height; top += down) {
    std::ranges::fill(columns, 0);
    uint16_t* sums = columns.data();
    for (int y = 0; y < down; ++y) {
      const ptrdiff_t start = static_cast<ptrdiff_t>(std::min(top, height - down) + y) * width;
#pragma omp simd
      for (int x = 0; x < width; ++x) sums[x] += magnitude(start + x);
    }
    for (int left = 0; left < width; left += across) {
      const uint16_t* first = sums + std::min(left, width - across);
      means.push_back(static_cast<float>(std::accumulate(first, first + across, 0)) / (across * down));
    }
  }
  return means;
}

bool exceeds(std::vector<float> cells, const CellLimits& limits) {
  const auto tenth = cells.begin() + static_cast<ptrdiff_t>(cells.size() * 9 / 10);
  std::nth_element(cells.begin(), tenth, cells.end());
  const float worst = *std::max_element(tenth, cells.end());
  return *tenth > limits.most_noise || worst > limits.least + limits.factor * *tenth;
}

template <typename Term>
double meanOver(size_t count, Term term) {
  int sum = 0;
#pragma omp simd reduction(+ : sum)
  for (size_t i = 0; i < count; ++i) sum += term(i);
  return static_cast<double>(sum) / std::max<size_t>(count, 1);
}

bool planesDiffer(const Image& own, const Image& kept, const CellLimits& limits) {
  const uint8_t* a = own.pixels.data();
  const uint8_t* b = kept.pixels.data();
  const auto difference = [=](size_t i) { return a[i] - b[i]; };
  return std::abs(meanOver(own.pixels.size(), difference)) > kMostMeanShift ||
         exceeds(cellMeans(own.width, own.height, [=](size_t i) { return std::abs(difference(i)); }), limits);
}

double saturationOf(const ColourFrame& frame) {
  const uint8_t* blue = frame.planes[1].pixels.data();
  const uint8_t* red = frame.planes[2].pixels.data();
  return meanOver(frame.planes[1].pixels.size(),
                  [=](size_t i) { return std::abs(blue[i] - 128) + std::abs(red[i] - 128); });
}

}  // namespace

LossKind frameDifference(const ColourFrame& own, const ColourFrame& kept) {
  if (planesDiffer(own.planes[0], kept.planes[0], kLumaLimits)) return LossKind::kPicture;
  const auto [duller, richer] = std::minmax({saturationOf(own), saturationOf(kept)});
  const bool differ = richer > kMostSaturationRatio * duller + 2 ||
                      planesDiffer(own.planes[1], kept.planes[1], kChromaLimits) ||
                      planesDiffer(own.planes[2], kept.planes[2], kChromaLimits);
  return differ ? LossKind::kColour : LossKind::kNothing;
}

bool isBlackFrame(const ColourFrame& frame) {
  constexpr int kBlackLevel = 6;
  return std::ranges::all_of(frame.planes[0].pixels, [](uint8_t level) { return level <= kBlackLevel; });
}

}  // namespace micc
