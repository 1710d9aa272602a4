#include "tests/unit/sound/tunes.h"

#include <cmath>
#include <numbers>
#include <random>
#include <tuple>

namespace micc {

Samples tune(const TunePart& part) {
  constexpr int kNotesPerSecond = 40;
  constexpr double kNoteSeconds = 0.1;
  std::mt19937 random(part.seed);
  std::uniform_real_distribution<double> share;
  Samples samples(static_cast<size_t>(part.seconds * part.rate));
  float* out = samples.data();
  for (int note = 0; note < (part.from + part.seconds * part.speed) * kNotesPerSecond; ++note) {
    const double start = ((note + share(random)) / kNotesPerSecond - part.from) / part.speed;
    const double turn = 2 * std::numbers::pi * (250 + 2500 * share(random)) * part.pitch / part.rate;
    const auto first = static_cast<int64_t>(start * part.rate);
    const auto length = static_cast<int64_t>(kNoteSeconds / part.speed * part.rate);
    const int64_t end = std::min(first + length, std::ssize(samples));
    for (int64_t at = std::max<int64_t>(0, first); at < end; ++at) {
      const auto age = static_cast<double>(at - first);
      const double left = 1 - age / static_cast<double>(length);
      out[at] += static_cast<float>(0.4 * left * (1 - left) * std::sin(turn * age));
    }
  }
  return samples;
}

Samples whiteNoise(unsigned seed, double seconds, float loudness) {
  std::minstd_rand random(seed);
  Samples samples(static_cast<size_t>(seconds * kSpectrumRate));
  for (float& sample : samples) sample = loudness * (static_cast<float>(random() % 2001) / 1000 - 1);
  return samples;
}

SoundBlock blockOf(std::vector<Samples> channels, double time, int rate, int track) {
  return {.track = track, .time = time, .rate = rate, .layout = "", .channels = std::move(channels)};
}

CodedVideo heardFile(const std::vector<SoundBlock>& blocks, Fingerprinter::Use use) {
  Fingerprinter fingerprinter(use);
  for (const SoundBlock& block : blocks) fingerprinter.listener().hear(block);
  CodedVideo file;
  file.entry.facts.audio_tracks = 1;
  std::tie(file.entry.sound, file.sound) = fingerprinter.finish(file.entry.facts).parts();
  return file;
}

}  // namespace micc
