// The grid on which sound is described: frames in time, and bins in frequency.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

namespace micc {

// Little above 4 kHz survives a small loudspeaker and a room.
constexpr int kSpectrumRate = 8000;
// In samples. A frame of 128 ms parts the harmonics of a voice or a low note, and still follows syllables.
constexpr int kSpectrumWindow = 1024;
constexpr int kSpectrumHop = 256;
constexpr double kFrameSeconds = static_cast<double>(kSpectrumHop) / kSpectrumRate;

constexpr int kSpectrumBins = kSpectrumWindow / 2;
// Peaks lie from 200 Hz, below which rumble and hum prevail, up to 3.8 kHz, where the resampler cuts in.
constexpr int kLowestPeakBin = 26;
constexpr int kPeakBinsEnd = 486;

// A slice is to sound what a keyframe is to pictures.
constexpr int kSliceFrames = 32;
constexpr double kSliceSeconds = kSliceFrames * kFrameSeconds;

// A value for each bin of one frame.
using Spectrum = std::array<float, kSpectrumBins>;

// How far each cell of a slice stands out from its surroundings in frequency and in time, frame by frame. It
// is 0 on average, whatever the loudness and the tone of the recording.
using Relief = std::array<std::array<int8_t, kSpectrumBins>, kSliceFrames>;
// Its standard deviation in steady noise.
constexpr float kNoiseRelief = 8;

// A cell whose relief is the highest around.
struct SoundPeak {
  uint16_t frame : 5;  // in its slice
  uint16_t bin : 11;

  bool operator==(const SoundPeak&) const = default;
};

// Those of one slice, strongest first. Silence, hum and steady noise have none.
using SlicePeaks = std::vector<SoundPeak>;
// Twice as many tell a noisy copy no better.
constexpr size_t kPeaksPerSlice = 48;

}  // namespace micc
