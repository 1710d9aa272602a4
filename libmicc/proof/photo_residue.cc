#include "libmicc/proof/photo_residue.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>
#include <span>

#include "libmicc/io/cpu.h"
#include "libmicc/io/quantile.h"

namespace micc {
namespace {

constexpr int kDctSide = 8;
constexpr int kFrequencies = kDctSide * kDctSide;
constexpr int64_t kMostSampledBlocks = 8192;
// Half a level in each pixel.
constexpr float kLittleSlack = 4;
// Stands in for the steps of a coder that is not JPEG.
constexpr float kUsualStep = 12;

// Row n holds what pixel n adds to each frequency.
const BlockSpectrum& dctBasis() {
  static const BlockSpectrum basis = [] {
    BlockSpectrum made{};
    for (int at = 0; at < kFrequencies; ++at) {
      const int pixel = at / kDctSide;
      const int frequency = at % kDctSide;
      made[at] = static_cast<float>(std::cos((2 * pixel + 1) * frequency * std::numbers::pi / 16) /
                                    std::sqrt(frequency == 0 ? 8.0 : 4.0));
    }
    return made;
  }();
  return basis;
}

// Transforms the columns, and gives them as rows.
MICC_VECTORISED BlockSpectrum transformColumns(const BlockSpectrum& block, const BlockSpectrum& basis) {
  BlockSpectrum result;
  for (int x = 0; x < kDctSide; ++x) {
    float sums[kDctSide] = {};
#pragma GCC unroll 8
    for (int y = 0; y < kDctSide; ++y) {
#pragma omp simd
      for (int u = 0; u < kDctSide; ++u) sums[u] += block[y * kDctSide + x] * basis[y * kDctSide + u];
    }
    std::copy_n(sums, kDctSide, &result[x * kDctSide]);
  }
  return result;
}

// Past its edges the picture repeats its last pixels, as it does for a coder.
BlockSpectrum pixelsAt(Plane plane, int left, int top) {
  BlockSpectrum pixels;
  for (int y = 0; y < kDctSide; ++y) {
    const uint8_t* row = plane.row(std::min(top + y, plane.height - 1));
    for (int x = 0; x < kDctSide; ++x) pixels[y * kDctSide + x] = row[std::min(left + x, plane.width - 1)];
  }
  return pixels;
}

BlockSpectrum spectrumOf(const BlockSpectrum& pixels) {
  return transformColumns(transformColumns(pixels, dctBasis()), dctBasis());
}

int blocksAlong(int pixels) { return (pixels + kDctSide - 1) / kDctSide; }

float lengthOf(std::span<const float> values) {
  return std::sqrt(std::inner_product(values.begin(), values.end(), values.begin(), 0.0F));
}

float detailOf(const BlockSpectrum& block) { return lengthOf(std::span(block).subspan(1)) / kDctSide; }

}  // namespace

PhotoResidue::PhotoResidue(Plane own, Plane other, Plane slack, const std::optional<JpegSteps>& steps)
    : own_(own),
      other_(other),
      slack_(slack),
      steps_(steps),
      blocks_(int64_t{blocksAlong(own.width)} * blocksAlong(own.height)) {
  const int64_t count = std::min(blocks_, kMostSampledBlocks);
  for (int64_t taken = 0; taken < count; ++taken) {
    const BlockPair pair = blockAt(taken * blocks_ / count);
    if (pair.whole && pair.slack <= kLittleSlack) sample_.push_back(pair);
  }
  fitGains();
  measureReach();
}

PhotoResidue::BlockPair PhotoResidue::blockAt(int64_t number) const {
  const int across = blocksAlong(own_.width);
  const int left = static_cast<int>(number % across) * kDctSide;
  const int top = static_cast<int>(number / across) * kDctSide;
  const BlockSpectrum own = spectrumOf(pixelsAt(own_, left, top));
  const BlockSpectrum other = spectrumOf(pixelsAt(other_, left, top));
  return {own, other, std::min(detailOf(own), detailOf(other)), lengthOf(pixelsAt(slack_, left, top)),
          left + kDctSide <= own_.width && top + kDctSide <= own_.height};
}

// Resizers differ in how much of each frequency they pass. Rounding hardly biases what is well above a step.
void PhotoResidue::fitGains() {
  // A few strong blocks outweigh the guess that the gain is 1.
  constexpr float kGuessWeight = 100;
  gains_[0] = 1;
  for (int frequency = 1; frequency < kFrequencies; ++frequency) {
    const float step = steps_ ? (*steps_)[frequency] : kUsualStep;
    float product = kGuessWeight * step * step;
    weights_[frequency] = product;
    for (const auto& [own, other, detail, slack, whole] : sample_) {
      if (std::abs(other[frequency]) < step) continue;
      product += own[frequency] * other[frequency];
      weights_[frequency] += other[frequency] * other[frequency];
    }
    gains_[frequency] = product / weights_[frequency];
  }
}

// Plain blocks come through any coder unharmed, so the detailed ones say how coarse it is.
void PhotoResidue::measureReach() {
  constexpr double kPlainShare = 0.5;
  constexpr double kReachQuantile = 0.9;
  if (sample_.empty()) return;
  std::vector<float> details;
  details.reserve(sample_.size());
  for (const BlockPair& pair : sample_) details.push_back(pair.detail);
  const float least_detail = quantileOf(details, kPlainShare);
  for (int frequency = 0; frequency < kFrequencies; ++frequency) {
    std::vector<float> differences;
    for (const BlockPair& pair : sample_) {
      if (pair.detail >= least_detail) differences.push_back(std::abs(differenceAt(pair, frequency)));
    }
    reach_[frequency] = quantileOf(std::move(differences), kReachQuantile);
  }
}

float PhotoResidue::gain(FrequencyBand band) const {
  float sum = 0;
  float weight = 0;
  for (int frequency = 1; frequency < kFrequencies; ++frequency) {
    if (!band.holds(frequency)) continue;
    sum += gains_[frequency] * weights_[frequency];
    weight += weights_[frequency];
  }
  return sum / weight;
}

float PhotoResidue::toneShift() const {
  constexpr int kRanges = 32;
  // Keeps a few blocks from speaking for a range.
  constexpr float kFewBlocks = 8;
  std::array<float, kRanges> shifts{};
  std::array<float, kRanges> counts{};
  for (const BlockPair& pair : sample_) {
    const int range = std::min(static_cast<int>(pair.other[0] / kDctSide) * kRanges / 256, kRanges - 1);
    shifts[range] += differenceAt(pair, 0) / kDctSide;
    ++counts[range];
  }
  float most = 0;
  for (int range = 0; range < kRanges; ++range)
    most = std::max(most, std::abs(shifts[range]) / (counts[range] + kFewBlocks));
  return most;
}

std::optional<float> PhotoResidue::roundingShare(FrequencyBand band) const {
  // In steps. Weaker frequencies are rounded to nothing, and blocks with more detail show the resizer more
  // than the coder.
  constexpr float kWeakest = 0.5F;
  constexpr float kMostDetail = 2;
  constexpr int kLeastCount = 50;
  // Rounding pixels to whole levels leaves about as much as a step of the first size, and hides one under the
  // second.
  constexpr float kLevelStep = 1.5F;
  constexpr float kLeastStep = 3;
  if (!steps_) return std::nullopt;
  float sum = 0;
  int count = 0;
  for (int frequency = 1; frequency < kFrequencies; ++frequency) {
    const float step = (*steps_)[frequency];
    if (!band.holds(frequency) || step < kLeastStep) continue;
    const float expected = std::hypot(step, kLevelStep) / 4;
    for (const BlockPair& pair : sample_) {
      const float strength = std::abs(pair.own[frequency] + pair.other[frequency]) / (2 * step);
      if (strength < kWeakest || pair.detail > kMostDetail * step) continue;
      sum += std::abs(differenceAt(pair, frequency)) / expected;
      ++count;
    }
  }
  return count < kLeastCount ? std::nullopt : std::optional(sum / static_cast<float>(count));
}

float PhotoResidue::reach(FrequencyBand band) const {
  std::vector<float> reaches;
  for (int frequency = 0; frequency < kFrequencies; ++frequency) {
    if (band.holds(frequency)) reaches.push_back(reach_[frequency]);
  }
  return quantileOf(std::move(reaches), 0.5);
}

float PhotoResidue::worstBlock(float looseness) const {
  // Clipping to black and white, and the rounding of pixels, add a little to any difference.
  constexpr float kLeastBound = 6;
  // Coders that weigh bits against errors round to the further multiple at times.
  constexpr float kStepsBound = 0.75F;
  constexpr float kJpegReachBound = 2;
  // Other coders vary their steps from block to block.
  constexpr float kOtherReachBound = 4;
  // Padding repeats the error of the last pixels.
  constexpr float kPaddedBound = 2.5F;
  BlockSpectrum bounds;
  for (int frequency = 0; frequency < kFrequencies; ++frequency) {
    bounds[frequency] = kLeastBound + (steps_ ? std::max(kStepsBound * (*steps_)[frequency],
                                                         kJpegReachBound * reach_[frequency])
                                              : kOtherReachBound * reach_[frequency]);
  }
  float worst = 0;
  for (int64_t number = 0; number < blocks_; ++number) {
    const BlockPair pair = blockAt(number);
    const float loose = looseness * pair.detail + pair.slack;
    const float stretch = pair.whole ? 1 : kPaddedBound;
#pragma omp simd reduction(max : worst)
    for (int frequency = 0; frequency < kFrequencies; ++frequency)
      worst =
          std::max(worst, std::abs(differenceAt(pair, frequency)) / (stretch * (bounds[frequency] + loose)));
  }
  return worst;
}

}  // namespace micc
