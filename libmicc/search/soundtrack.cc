#include "libmicc/search/soundtrack.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace micc {

std::vector<Span> heardSpans(const SoundOutline& outline) {
  std::vector<Span> slices;
  for (const SoundPassage& passage : outline.passages) {
    for (size_t slice = 0; slice < passage.slices(); ++slice) {
      const double start = passage.start + static_cast<double>(slice) * kSliceSeconds;
      const double end =
          slice + 1 == passage.slices() ? passage.start + passage.duration : start + kSliceSeconds;
      if (passage.heard[slice] && end > 0) slices.push_back({std::max(0.0, start), end});
    }
  }
  std::ranges::sort(slices, {}, &Span::start);
  std::vector<Span> spans;
  for (const Span slice : slices) {
    if (spans.empty() || slice.start > spans.back().end + kFrameSeconds) spans.push_back(slice);
    spans.back().end = std::max(spans.back().end, slice.end);
  }
  return spans;
}

Soundtrack::Soundtrack(const SoundOutline& outline, const SoundRecords& records)
    : outline_(std::shared_ptr<void>(), &outline),
      chunkAt_([&records](size_t chunk) { return decodePeaks(records.chunks.at(chunk)).value(); }),
      reliefs_(records.reliefs.size() > 0 ? &records.reliefs : nullptr) {
  countSlices();
}

Soundtrack::Soundtrack(const Index& index, uint32_t video) {
  const auto sound = std::make_shared<const Index::Sound>(index.sound(video));
  outline_ = {sound, &sound->outline};
  chunkAt_ = [index, sound](size_t chunk) { return index.peaks(*sound, chunk); };
  countSlices();
}

void Soundtrack::countSlices() {
  int64_t slices = 0;
  size_t chunks = 0;
  for (const SoundPassage& passage : outline_->passages) {
    first_slices_.push_back(slices += kSlicesBeforePassage);
    first_chunks_.push_back(chunks);
    slices += std::ssize(passage.heard);
    chunks += passage.chunks();
  }
}

size_t Soundtrack::passageOf(int64_t slice) const {
  return std::ranges::upper_bound(first_slices_, slice + kSlicesBeforePassage) - first_slices_.begin() - 1;
}

const SlicePeaks& Soundtrack::peaks(size_t number, int64_t slice) const {
  static const SlicePeaks none;
  if (slice < 0 || slice >= std::ssize(passage(number).heard)) return none;
  const size_t chunk = first_chunks_[number] + slice / kSlicesPerChunk;
  auto held = chunks_.find(chunk);
  if (held == chunks_.end()) held = chunks_.emplace(chunk, chunkAt_(chunk)).first;
  return slice % kSlicesPerChunk < held->second.size() ? held->second[slice % kSlicesPerChunk] : none;
}

void Soundtrack::readRelief(size_t number, int64_t slice, SliceRows& rows) const {
  if (!reliefs_) return drawRelief(number, slice, rows);
  const std::string record = reliefs_->at(firstSlice(number) - kSlicesBeforePassage * (number + 1) + slice);
  const auto* cells = reinterpret_cast<const int8_t*>(record.data());
  for (Spectrum& row : rows) {
#pragma omp simd
    for (int bin = 0; bin < kSpectrumBins; ++bin) row[bin] = cells[bin];
    cells += kSpectrumBins;
  }
}

// Each peak becomes a hill of the usual shape. What its frame and its bin have on average is taken away, so
// that another tune in the same key or rhythm gains nothing.
void Soundtrack::drawRelief(size_t number, int64_t slice, SliceRows& rows) const {
  constexpr std::array<float, 5> kInTime = {0.3F, 0.75F, 1, 0.75F, 0.3F};
  constexpr std::array<float, 3> kInFrequency = {0.55F, 1, 0.55F};
  constexpr float kStrongest = 7 * kNoiseRelief;
  constexpr float kFallPerRank = 0.3F;
  constexpr int64_t kSlicesAround = 3;
  constexpr float kBins = kPeakBinsEnd - kLowestPeakBin;
  rows = {};
  Spectrum bin_sums = {};
  std::array<float, kSliceFrames> frame_sums = {};
  const int64_t first = std::max<int64_t>(0, slice - kSlicesAround);
  const int64_t end = std::min(std::ssize(passage(number).heard), slice + kSlicesAround + 1);
  for (int64_t near = first; near < end; ++near) {
    float height = kStrongest;
    for (const SoundPeak peak : peaks(number, near)) {
      height -= kFallPerRank;
      for (int step = 0; step < std::ssize(kInTime); ++step) {
        const int64_t frame = (near - slice) * kSliceFrames + peak.frame + step - std::ssize(kInTime) / 2;
        for (int side = 0; side < std::ssize(kInFrequency); ++side) {
          const float value = height * kInTime[step] * kInFrequency[side];
          bin_sums[peak.bin + side - 1] += value;
          if (frame < 0 || frame >= kSliceFrames) continue;
          rows[frame][peak.bin + side - 1] += value;
          frame_sums[frame] += value;
        }
      }
    }
  }
  const auto frames = static_cast<float>((end - first) * kSliceFrames);
  const float mean = std::reduce(bin_sums.begin(), bin_sums.end()) / frames / kBins;
  for (int frame = 0; frame < kSliceFrames; ++frame) {
    const float excess = frame_sums[frame] / kBins - mean;
#pragma omp simd
    for (int bin = kLowestPeakBin; bin < kPeakBinsEnd; ++bin)
      rows[frame][bin] -= bin_sums[bin] / frames + excess;
  }
}

const SliceRows& Soundtrack::evenRelief(size_t number, int64_t slice) const {
  // 500 Hz. A voice fills only some such bands, and two voices would agree by that alone.
  constexpr int kBandBins = 64;
  const auto [held, is_new] = even_.try_emplace(firstSlice(number) + slice);
  SliceRows& rows = held->second;
  if (!is_new) return rows;
  readRelief(number, slice, rows);
  for (int first = 0; first < kSpectrumBins; first += kBandBins) {
    std::array<float, kBandBins> squares = {};
    for (const Spectrum& row : rows) {
#pragma omp simd
      for (int bin = 0; bin < kBandBins; ++bin) squares[bin] += row[first + bin] * row[first + bin];
    }
    const float spread =
        std::sqrt(std::accumulate(squares.begin(), squares.end(), 0.0F) / (kBandBins * kSliceFrames));
    const float scale = 1 / std::max(spread, kNoiseRelief);
    for (Spectrum& row : rows) {
#pragma omp simd
      for (int bin = 0; bin < kBandBins; ++bin) row[first + bin] *= scale;
    }
  }
  return rows;
}

void Soundtrack::release() const {
  // 4 MB and 1 MB.
  constexpr size_t kMostReliefs = 64;
  constexpr size_t kMostChunks = 1024;
  if (even_.size() > kMostReliefs) even_.clear();
  if (chunks_.size() > kMostChunks) chunks_.clear();
}

}  // namespace micc
