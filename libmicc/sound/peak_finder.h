// From the power spectra of a passage of sound to its relief and its peaks, a slice at a time.
#pragma once

#include <deque>
#include <functional>

#include "libmicc/sound/spectrogram.h"

namespace micc {

class PeakFinder {
 public:
  using Sink = std::function<void(const SlicePeaks&, const Relief&)>;

  // A slice is handed over about four seconds after its frames.
  explicit PeakFinder(Sink sink) : sink_(std::move(sink)) {}

  // A sine of full scale has a power of (kSpectrumWindow / 4) squared.
  void add(const Spectrum& power);
  void finish();

 private:
  // Whether anything happens is judged in patches of a quarter of a second and four bins.
  static constexpr int kPatchFrames = 8;
  static constexpr int kPatchBins = 4;
  using Patches = std::array<float, kSpectrumBins / kPatchBins>;

  struct RawFrame {
    Spectrum power;
    Spectrum envelope;  // the mean amplitude of the bins around
  };
  struct Slice {
    int frames = 0;
    std::array<Spectrum, kSliceFrames> contrast;  // with the bins around
    Spectrum contrast_sum = {};
    std::array<Patches, kSliceFrames / kPatchFrames> patches = {};  // of power
  };

  void addContrast(size_t raw);
  void handOver(size_t slice);
  bool isLively(size_t slice) const;
  const Spectrum& contrastAt(size_t slice, int frame) const;

  Sink sink_;
  std::deque<RawFrame> raw_;
  size_t next_raw_ = 0;  // the first of raw_ that has no contrast yet
  std::deque<Slice> slices_;
  size_t next_slice_ = 0;  // the first of slices_ that has not been handed over
};

}  // namespace micc
