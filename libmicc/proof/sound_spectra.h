// Two sounds side by side, as tiles of about 20 ms and from 100 Hz to a tenth of an octave.
#pragma once

#include <Eigen/Core>
#include <complex>
#include <map>
#include <span>
#include <vector>

#include "libmicc/proof/sound_tracks.h"
#include "libmicc/video/fourier.h"

namespace micc {

// A row for each band, and a column for each frame.
using BandTable = Eigen::ArrayXXf;

// Of one channel. Over all bands of a frame, each adds up to a mean over its samples.
struct SoundTiles {
  BandTable own;   // power
  BandTable kept;  // power
  BandTable real;  // of own times the conjugate of kept
  BandTable imaginary;
};

// The spectra of one channel's frames, one after another.
using Spectrogram = std::vector<std::complex<float>>;

// How sound of one sample rate is cut into half overlapping frames, and these into bands.
class SoundGrid {
 public:
  explicit SoundGrid(int rate);

  int rate() const { return rate_; }
  int frameSamples() const { return fourier_.size(); }
  int hop() const { return frameSamples() / 2; }
  // The bins in each band.
  const Eigen::ArrayXf& widths() const { return widths_; }
  // How many bands start below this frequency.
  int bandsBelow(double hertz) const;

  // The first frame starts with the wave, and the last one ends with it.
  Spectrogram spectrogram(std::span<const float> wave);

  // The tiles of each channel of `own`, and for two channels also those of half their difference. `kept` has
  // as many channels, or one for all. The first of its frames to be used is `first_frame`.
  std::vector<SoundTiles> tiles(const Waves& own, std::span<const Spectrogram> kept, int64_t first_frame);

  // Where in `kept`, which is the longer, the waveform is most like `own`: how many samples after the middle.
  int bestLag(std::span<const float> own, std::span<const float> kept);

 private:
  // This frame and, if there is one, the next.
  void transformTwo(std::span<const float> wave, int64_t frame, std::complex<float>* spectra);

  int rate_;
  Fourier fourier_;
  std::vector<float> window_;
  Spectrogram packed_;
  std::vector<int> edges_;  // of the bands, in bins
  Eigen::ArrayXf widths_;
  std::map<size_t, RealFourier> long_fouriers_;
};

}  // namespace micc
