// Pairs of peaks. They are to sound what visual words are to pictures: rare enough to be looked up.
#pragma once

#include <cstdint>
#include <cstdlib>
#include <functional>
#include <string>
#include <vector>

#include "libmicc/sound/fingerprint.h"

namespace micc {

struct Landmark {
  // Peaks at one instant are often harmonics, which say little more than one of them does.
  static constexpr int kShortestDelay = 2;
  static constexpr int kLongestDelay = kSliceFrames - 1;
  // Noise drowns some bands and spares others, so peaks that are close in frequency survive together.
  static constexpr int kWidestRise = 31;
  static constexpr int kWordBits = 20;

  int frame = 0;  // of the first peak, in its slice
  int bin = 0;
  int delay = 0;  // frames to the second peak
  int rise = 0;   // bins to it

  // A note that is held has peaks in one bin, whatever the tune.
  bool isValid() const {
    return bin >= kLowestPeakBin && bin < kPeakBinsEnd && delay >= kShortestDelay && delay <= kLongestDelay &&
           std::abs(rise) <= kWidestRise && std::abs(rise) > 1;
  }
  // The bin comes last, so that the words of a landmark at nearby pitches lie together.
  uint32_t word() const { return (delay << 6 | (rise + kWidestRise)) << 9 | bin; }
};

// With 4 bytes for each, these and the peaks take under 2.3 MB an hour.
constexpr size_t kLandmarksPerSlice = 128;

// The pairs that begin in a slice, those of the strongest peaks first. Both lists are strongest first too.
std::vector<Landmark> landmarksOf(const SlicePeaks& slice, const SlicePeaks& next,
                                  size_t most = kLandmarksPerSlice);

// Calls `visit` with each stored landmark of a file, in order of slice. Slices are numbered as in an index.
void visitLandmarks(const SoundOutline& outline,
                    const std::function<std::vector<SlicePeaks>(size_t)>& chunkAt,
                    const std::function<void(uint32_t slice, const Landmark&)>& visit);

}  // namespace micc
