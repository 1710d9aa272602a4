// Telling other sound from a recode, in single channels at kSoundRate.
#pragma once

#include <complex>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "libmicc/dups/sound_residue.h"

struct AVTXContext;

namespace micc {

class SoundTransform {
 public:
  explicit SoundTransform(int size);

  // Pads `values` with zeros.
  std::vector<std::complex<float>> operator()(std::vector<std::complex<float>> values) const;

 private:
  int size_;
  std::unique_ptr<AVTXContext, void (*)(AVTXContext*)> context_;
  void (*transform_)(AVTXContext*, void*, void*, ptrdiff_t) = nullptr;
};

class SoundComparer {
 public:
  // The most samples that align() takes.
  static constexpr int kLongest = 1 << 17;

  SoundComparer();

  // Where in `kept`, which is no shorter, the waveform is most like `own`. The middle wins unless another
  // place is clearly better.
  size_t align(std::span<const float> own, std::span<const float> kept) const;

  // The sample at which two aligned sounds first differ, leaving aside their volume and wherever `own` is
  // silent. It works both ways: a voice mixed into either is a difference.
  std::optional<size_t> firstDifference(std::span<const float> own, std::span<const float> kept) const;

 private:
  WaveSpectrum spectrum(std::span<const float> samples) const;
  // Calls visit(first sample, own spectrum, kept spectrum) wherever `own` is not silent.
  template <typename Visit>
  void forAudibleSpectra(std::span<const float> own, std::span<const float> kept, Visit visit) const;
  std::optional<size_t> firstOtherSpectrum(std::span<const float> own, std::span<const float> kept) const;

  SoundTransform long_;
  SoundTransform short_;
  std::vector<float> window_;
};

}  // namespace micc
