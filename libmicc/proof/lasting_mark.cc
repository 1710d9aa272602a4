#include "libmicc/proof/lasting_mark.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "libmicc/io/cpu.h"
#include "libmicc/io/quantile.h"

namespace micc {
namespace {

struct Horizon {
  int frames;
  float slack;  // on the bounds: the shorter a part, the less of the noise cancels out
};
constexpr std::array<Horizon, 4> kHorizons = {{{6, 1.6F}, {24, 1.25F}, {120, 1.1F}, {INT32_MAX, 1}}};
// The more parts a video has, the further one of them strays by chance: by this much for each factor of e in
// its length.
constexpr float kShortVideoFrames = 125;
constexpr float kSlackPerLength = 0.11F;
constexpr float kMostLengthSlack = 1.9F;

// A window of cells is marked if its shift is more than `least` levels and `factor` times the usual one.
struct MarkBound {
  Size window;
  float least;
  float factor;
};
// A letter, a word and a line.
constexpr std::array<MarkBound, 3> kMarkBounds = {{{{3, 3}, 0.3F, 8}, {{8, 3}, 0.3F, 7}, {{20, 4}, 0.4F, 5}}};
// Colour is coded more coarsely, and has half as many cells each way.
constexpr MarkBound kTintBound = {{4, 2}, 2, 8};
// Detail beyond this many levels makes no more noise.
constexpr float kFullDetail = 6;
// The usual shift is at most this share of the noise in single frames. More is a mark that covers the
// picture.
constexpr float kMostLastingNoise = 0.2F;

constexpr int kReliefStep = 4;  // frames
constexpr int kReliefFrames = 30;
// Differences are multiplied by this, to keep their fractions in a byte.
constexpr int kReliefGain = 4;
// Coding errors grow with this power of the detail that they lie in.
constexpr float kReliefPower = 0.66F;
constexpr float kPlainDetail = 1;
constexpr MarkBound kReliefBound = {{4, 3}, 0.24F, 2.8F};

// A sample gives it well enough.
float quantileOfCells(const CellMap& cells, double share) {
  constexpr size_t kSampleSize = 500;
  const size_t step = (cells.values.size() / kSampleSize) | 1;
  std::vector<float> sample;
  for (size_t i = 0; i < cells.values.size(); i += step) sample.push_back(cells.values[i]);
  return quantileOf(std::move(sample), share);
}

MICC_VECTORISED void addPixels(Plane plane, std::vector<uint16_t>& sums) {
  sums.resize(static_cast<size_t>(plane.width) * plane.height);
  for (int y = 0; y < plane.height; ++y) {
    const uint8_t* row = plane.row(y);
    uint16_t* to = sums.data() + static_cast<size_t>(y) * plane.width;
#pragma omp simd
    for (int x = 0; x < plane.width; ++x) to[x] += row[x];
  }
}

MICC_VECTORISED void makeMeans(const uint16_t* own, const uint16_t* kept, float share, Image& picture,
                               Image& difference) {
  uint8_t* means = picture.pixels.data();
  uint8_t* differences = difference.pixels.data();
  const size_t count = picture.pixels.size();
#pragma omp simd
  for (size_t i = 0; i < count; ++i) {
    means[i] = static_cast<int>(kept[i] * share);
    const int level = static_cast<int>((own[i] - kept[i]) * share * kReliefGain + 128.5F);
    differences[i] = level < 0 ? 0 : level > 255 ? 255 : level;
  }
}

}  // namespace

void LastingMark::Sums::add(const Sums& other) {
  frames += other.frames;
  noise += other.noise;
  for (int plane = 0; plane < 3; ++plane) addCells(shifts[plane], other.shifts[plane]);
  addCells(detail, other.detail);
}

// As a multiple of the bounds. Shifts count from their median, since coding may shift a whole plane a little.
float LastingMark::Sums::strength() const {
  const auto count = static_cast<float>(frames);
  float strongest = 0;
  const auto measure = [&](const CellMap& cells, float centre, const CellMap& weights,
                           const MarkBound& bound) {
    const CellMap windows = windowMeans(cells, bound.window);
    const float found =
        weightedDeviation(windows, centre, windowMeans(weights, bound.window), kFullDetail * count);
    const float usual = std::min(found, kMostLastingNoise * noise);
    strongest =
        std::max(strongest, largestDeviation(windows, centre) / (bound.least * count + bound.factor * usual));
  };
  const float centre = quantileOfCells(shifts[0], 0.5);
  for (const MarkBound& bound : kMarkBounds) measure(shifts[0], centre, detail, bound);
  const CellMap even{shifts[1].size, std::vector<float>(shifts[1].values.size(), kFullDetail * count)};
  for (const int plane : {1, 2})
    measure(shifts[plane], quantileOfCells(shifts[plane], 0.5), even, kTintBound);
  return strongest;
}

void LastingMark::add(double time, const Drawing& own, const Drawing& kept, const FrameDifference& difference,
                      const FrameActivity& activity, float noise) {
  time_ = time;
  Sums& sums = horizons_[0];
  ++sums.frames;
  sums.noise += noise;
  for (int plane = 0; plane < 3; ++plane) addCells(sums.shifts[plane], difference[plane].shift);
  addCells(sums.detail, activity.detail);
  if (frames_++ % kReliefStep == 0) {
    size_ = {own.planes[0].width, own.planes[0].height};
    addPixels(own.planes[0], own_sums_);
    addPixels(kept.planes[0], kept_sums_);
    if (++relief_frames_ == kReliefFrames) closeRelief();
  }
  for (size_t horizon = 0; horizons_[horizon].frames >= kHorizons[horizon].frames; ++horizon) close(horizon);
}

void LastingMark::finish() {
  for (size_t horizon = 0; horizon < horizons_.size(); ++horizon) close(horizon);
  closeRelief();
  finished_ = true;
}

std::optional<double> LastingMark::found() const {
  const float length = finished_ ? static_cast<float>(frames_) / kShortVideoFrames : INFINITY;
  const float slack = std::clamp(1 + kSlackPerLength * std::log(length), 1.0F, kMostLengthSlack);
  if (part_strength_ > slack) return part_time_;
  return whole_strength_ > 1 ? std::optional(0.0) : std::nullopt;
}

void LastingMark::notePart(float strength) {
  if (strength <= part_strength_) return;
  part_strength_ = strength;
  part_time_ = time_;
}

void LastingMark::close(size_t horizon) {
  const Sums sums = std::exchange(horizons_[horizon], {});
  if (sums.frames == 0) return;
  const bool whole = horizon + 1 == horizons_.size();
  if (!whole) horizons_[horizon + 1].add(sums);
  // One that the end cut short may have no more frames than the horizon before it, which has judged them.
  if (horizon > 0 && sums.frames <= kHorizons[horizon - 1].frames) return;
  const float strength = sums.strength() / kHorizons[horizon].slack;
  if (whole) {
    whole_strength_ = strength;
  } else {
    notePart(strength);
  }
}

void LastingMark::closeRelief() {
  const int frames = std::exchange(relief_frames_, 0);
  if (frames == 0) return;
  Image picture(size_.width, size_.height);
  Image difference(size_.width, size_.height);
  makeMeans(own_sums_.data(), kept_sums_.data(), 1.0F / static_cast<float>(frames), picture, difference);
  own_sums_.clear();
  kept_sums_.clear();
  CellMap relief = windowMeans(cellDetail(planeOf(difference)), kReliefBound.window);
  const CellMap detail = windowMeans(cellDetail(planeOf(picture)), kReliefBound.window);
  for (size_t i = 0; i < relief.values.size(); ++i)
    relief.values[i] /= kReliefGain * std::pow(detail.values[i] + kPlainDetail, kReliefPower);
  notePart(largestDeviation(relief) /
           (kReliefBound.least + kReliefBound.factor * quantileOfCells(relief, 0.9)));
}

}  // namespace micc
