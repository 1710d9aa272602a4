#include "libmicc/sound/peak_finder.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <span>

namespace micc {
namespace {

// The surroundings of a cell, on either side: 160 Hz, and two frames for their loudness.
constexpr int kSurroundingBins = 20;
constexpr size_t kSurroundingFrames = 2;
// What lasts through this many slices on either side is background, such as hum.
constexpr size_t kBackgroundSlices = 3;
// Power is counted from this many times that of the surroundings. What lies below is drowned by any noise.
constexpr float kDrowned = 2;
// About that of white noise at -86 dB of full scale.
constexpr float kLeastPower = 1e-6F;
// Steps of a Relief in a doubling of power.
constexpr float kReliefSteps = 32;

// A peak is the highest cell within this many frames and bins.
constexpr int kPeakReach = 3;
// The weakest peaks of steady noise are twice as high. Those below this are rounding.
constexpr float kLeastPeak = kNoiseRelief;

// A patch is an event if it has this many times its usual power. Noise has that in a few patches of a
// million.
constexpr float kEventPower = 4;
// What is this far below the loudest steady tone may be the work of a coder.
constexpr float kMaskedPower = 1e-4F;
// A click fills two rows of patches.
constexpr int kLeastEventRows = 3;

// Within 0.005, and unlike std::log2 it vectorises.
float roughLog2(float value) {
  const auto bits = std::bit_cast<int32_t>(value);
  const float mantissa = std::bit_cast<float>((bits & 0x7fffff) | 0x3f800000);
  return static_cast<float>((bits >> 23) - 127) + (-0.34484843F * mantissa + 2.02466578F) * mantissa -
         1.67487759F;
}

// The ends are mirrored. A running sum would be serial, and would lose faint bins after a loud one.
Spectrum meanOfSurroundings(const Spectrum& values) {
  constexpr int kReach = kSurroundingBins;
  constexpr int kGroup = 8;
  static_assert(2 * kReach % kGroup == 0);
  std::array<float, kSpectrumBins + 2 * kReach> padded;
  std::reverse_copy(values.begin(), values.begin() + kReach, padded.begin());
  std::ranges::copy(values, padded.begin() + kReach);
  std::reverse_copy(values.end() - kReach, values.end(), padded.end() - kReach);
  std::array<float, padded.size() - kGroup> groups;
#pragma omp simd
  for (size_t at = 0; at < groups.size(); ++at) {
    const float* v = &padded[at];
    groups[at] = ((v[0] + v[1]) + (v[2] + v[3])) + ((v[4] + v[5]) + (v[6] + v[7]));
  }
  Spectrum means;
#pragma omp simd
  for (int bin = 0; bin < kSpectrumBins; ++bin) {
    float sum = padded[bin + 2 * kReach];
#pragma GCC unroll 8
    for (int group = 0; group < 2 * kReach; group += kGroup) sum += groups[bin + group];
    means[bin] = sum * (1.0F / (2 * kReach + 1));
  }
  return means;
}

void addTo(Spectrum& sums, const Spectrum& values) {
#pragma omp simd
  for (int bin = 0; bin < kSpectrumBins; ++bin) sums[bin] += values[bin];
}

// `rows` are the frames of a slice, with kPeakReach more on either side.
SlicePeaks strongestPeaks(std::span<const Spectrum> rows) {
  std::vector<std::pair<float, SoundPeak>> found;
  for (size_t frame = 0; frame + size_t{2} * kPeakReach < rows.size(); ++frame) {
    const Spectrum& own = rows[frame + kPeakReach];
    Spectrum highest;
#pragma omp simd
    for (int bin = 0; bin < kSpectrumBins; ++bin) {
      float value = kLeastPeak;
#pragma GCC unroll 8
      for (int near = 0; near <= 2 * kPeakReach; ++near) {
        const float other = rows[frame + near][bin];
        value = other > value ? other : value;
      }
      highest[bin] = value;
    }
    for (int bin = kLowestPeakBin; bin < kPeakBinsEnd; ++bin) {
      if (own[bin] < highest[bin]) continue;
      if (own[bin] < *std::max_element(&highest[bin - kPeakReach], &highest[bin + kPeakReach + 1])) continue;
      found.emplace_back(own[bin], SoundPeak{static_cast<uint16_t>(frame), static_cast<uint16_t>(bin)});
    }
  }
  std::ranges::stable_sort(found, std::greater(), &std::pair<float, SoundPeak>::first);
  found.resize(
      std::min(found.size(), kPeaksPerSlice * (rows.size() - size_t{2} * kPeakReach) / kSliceFrames));
  SlicePeaks peaks;
  for (const auto& [height, peak] : found) peaks.push_back(peak);
  return peaks;
}

}  // namespace

void PeakFinder::add(const Spectrum& power) {
  RawFrame& frame = raw_.emplace_back();
  Spectrum amplitudes;
#pragma omp simd
  for (int bin = 0; bin < kSpectrumBins; ++bin) {
    frame.power[bin] = power[bin] + kLeastPower;
    amplitudes[bin] = std::sqrt(frame.power[bin]);
  }
  frame.envelope = meanOfSurroundings(amplitudes);
  if (raw_.size() - next_raw_ <= kSurroundingFrames) return;
  addContrast(next_raw_++);
  for (; next_raw_ > kSurroundingFrames; --next_raw_) raw_.pop_front();
  if (slices_.back().frames < kSliceFrames || slices_.size() - next_slice_ <= kBackgroundSlices) return;
  handOver(next_slice_++);
}

void PeakFinder::finish() {
  for (; next_raw_ < raw_.size(); ++next_raw_) addContrast(next_raw_);
  while (next_slice_ < slices_.size()) handOver(next_slice_++);
}

void PeakFinder::addContrast(size_t raw) {
  Spectrum envelope = {};
  const size_t first = raw - std::min(raw, kSurroundingFrames);
  const size_t end = std::min(raw_.size(), raw + kSurroundingFrames + 1);
  for (size_t near = first; near < end; ++near) addTo(envelope, raw_[near].envelope);
  const auto count = static_cast<float>(end - first);

  if (slices_.empty() || slices_.back().frames == kSliceFrames) slices_.emplace_back();
  Slice& slice = slices_.back();
  const Spectrum& power = raw_[raw].power;
  Spectrum& contrast = slice.contrast[slice.frames];
#pragma omp simd
  for (int bin = 0; bin < kSpectrumBins; ++bin)
    contrast[bin] =
        kReliefSteps * roughLog2(power[bin] * (count * count) / (envelope[bin] * envelope[bin]) + kDrowned);
  const Spectrum mean = meanOfSurroundings(contrast);
#pragma omp simd
  for (int bin = 0; bin < kSpectrumBins; ++bin) contrast[bin] -= mean[bin];
  addTo(slice.contrast_sum, contrast);
  Patches& patches = slice.patches[slice.frames++ / kPatchFrames];
  for (int bin = 0; bin < kSpectrumBins; ++bin) patches[bin / kPatchBins] += power[bin];
}

// Beyond the ends of the passage, its first and last frames go on.
const Spectrum& PeakFinder::contrastAt(size_t slice, int frame) const {
  const int last = static_cast<int>(slices_.size() - 1) * kSliceFrames + slices_.back().frames - 1;
  const int wanted = std::clamp(static_cast<int>(slice) * kSliceFrames + frame, 0, last);
  return slices_[wanted / kSliceFrames].contrast[wanted % kSliceFrames];
}

// Something must happen in the slice or next to it, and more than a click in the seconds around.
bool PeakFinder::isLively(size_t slice) const {
  std::vector<const Patches*> rows;
  for (const Slice& near : slices_) {
    for (int row = 0; row < near.frames / kPatchFrames; ++row) rows.push_back(&near.patches[row]);
  }
  if (rows.empty()) return false;
  Patches usual;
  std::vector<float> column(rows.size());
  for (size_t patch = 0; patch < usual.size(); ++patch) {
    for (size_t row = 0; row < rows.size(); ++row) column[row] = (*rows[row])[patch];
    const auto middle = column.begin() + (std::ssize(column) - 1) / 2;
    std::ranges::nth_element(column, middle);
    usual[patch] = *middle;
  }
  const float masked = kMaskedPower * std::ranges::max(usual);
  int event_rows = 0;
  bool close = false;
  // Even a steady tone starts and ends with a click.
  for (size_t row = 1; row + 1 < rows.size(); ++row) {
    bool event = false;
    for (int patch = kLowestPeakBin / kPatchBins; patch < kPeakBinsEnd / kPatchBins; ++patch)
      event |= (*rows[row])[patch] > kEventPower * (usual[patch] + masked);
    event_rows += event;
    const size_t its_slice = row * kPatchFrames / kSliceFrames;
    close |= event && its_slice + 1 >= slice && its_slice <= slice + 1;
  }
  return close && event_rows >= kLeastEventRows;
}

void PeakFinder::handOver(size_t slice) {
  Spectrum background = {};
  int background_frames = 0;
  for (const Slice& near : slices_) {
    addTo(background, near.contrast_sum);
    background_frames += near.frames;
  }
  for (float& value : background) value /= static_cast<float>(background_frames);

  const int frames = slices_[slice].frames;
  std::array<Spectrum, kSliceFrames + 2 * kPeakReach> rows;
  for (int frame = -kPeakReach; frame < frames + kPeakReach; ++frame) {
    const Spectrum& before = contrastAt(slice, frame - 1);
    const Spectrum& own = contrastAt(slice, frame);
    const Spectrum& after = contrastAt(slice, frame + 1);
    Spectrum& row = rows[frame + kPeakReach];
#pragma omp simd
    for (int bin = 0; bin < kSpectrumBins; ++bin)
      row[bin] = 0.25F * (before[bin] + after[bin]) + 0.5F * own[bin] - background[bin];
  }
  Relief relief = {};
  for (int frame = 0; frame < frames; ++frame) {
    const Spectrum& row = rows[frame + kPeakReach];
#pragma omp simd
    for (int bin = 0; bin < kSpectrumBins; ++bin) {
      // The offset makes the cast round to the nearest step.
      const float raised = std::min(std::max(row[bin] + 128.5F, 1.0F), 255.0F);
      relief[frame][bin] = static_cast<int8_t>(static_cast<int>(raised) - 128);
    }
  }
  sink_(isLively(slice) ? strongestPeaks(std::span(rows).first(frames + 2 * kPeakReach)) : SlicePeaks(),
        relief);
  for (; next_slice_ > kBackgroundSlices; --next_slice_) slices_.pop_front();
}

}  // namespace micc
