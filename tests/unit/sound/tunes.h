// Made-up sound for the tests.
#pragma once

#include <string>
#include <vector>

#include "libmicc/index/coded_video.h"
#include "libmicc/sound/fingerprinter.h"

namespace micc {

using Samples = std::vector<float>;

struct TunePart {
  unsigned seed = 1;
  double from = 0;  // seconds of the tune
  double seconds = 8;
  double speed = 1;
  double pitch = 1;
  int rate = kSpectrumRate;
};
// Short notes in several voices, and unlike any tune of another seed.
Samples tune(const TunePart& part);
Samples whiteNoise(unsigned seed, double seconds, float loudness);

SoundBlock blockOf(std::vector<Samples> channels, double time = 0, int rate = kSpectrumRate, int track = 0);
// A sound file with these blocks, as an index or a query would have it.
CodedVideo heardFile(const std::vector<SoundBlock>& blocks,
                     Fingerprinter::Use use = Fingerprinter::Use::kStored);

}  // namespace micc
