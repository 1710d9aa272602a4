// What MICC keeps of a file's sound: the peaks of its spectrogram.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <utility>
#include "libmicc/io/spool.h"
#include "libmicc/sound/spectrogram.h"

namespace micc {

constexpr size_t kSlicesPerChunk = 8;
// In an index, each passage comes after this many unused slices. A vote for where a part of a query begins
// can then belong to only one passage.
constexpr uint32_t kSlicesBeforePassage = 16;
// Of one file, with the unused ones: four tracks of the longest video.
constexpr uint32_t kMostFileSlices = 3'500'000;

// An unbroken part of one sound track.
struct SoundPassage {
  int track = 0;
  double start = 0;  // on the clock of keyframes; may be negative
  double duration = 0;
  std::vector<bool> heard = {};  // for each slice, whether it has peaks

  size_t slices() const { return heard.size(); }
  size_t chunks() const { return (slices() + kSlicesPerChunk - 1) / kSlicesPerChunk; }
  // Of the middle of a frame, and the other way round.
  double timeOf(double frame) const { return start + frame * kFrameSeconds + kHalfWindow; }
  double frameAt(double time) const { return (time - start - kHalfWindow) / kFrameSeconds; }

  bool operator==(const SoundPassage&) const = default;

 private:
  static constexpr double kHalfWindow = 0.5 * kSpectrumWindow / kSpectrumRate;
};

struct SoundOutline {
  bool examined = false;  // not with --no-sound, nor by release 0.1
  std::vector<SoundPassage> passages = {};
  std::string damage = {};  // why some sound could not be read

  // False if there is only silence, hum or steady noise: nothing can match that.
  bool isUsable() const;
  size_t chunks() const;
  // What it takes in an index, with the unused ones.
  size_t slices() const;

  bool operator==(const SoundOutline&) const = default;
};

constexpr const char* kNoUsableSound = "no usable sound: it has none, or only silence, hum or steady noise";

// The bulk that goes with an outline. Both lists run through one passage after another.
struct SoundRecords {
  Spool chunks = Spool();   // from encodePeaks()
  Spool reliefs = Spool();  // the bytes of a Relief for each slice; only a decoded query has them
};

struct Fingerprint {
  SoundOutline outline;
  SoundRecords records;

  std::pair<SoundOutline, SoundRecords> parts() && { return {std::move(outline), std::move(records)}; }
};

std::string encodePeaks(std::span<const SlicePeaks> slices);
// nullopt if `chunk` is malformed.
std::optional<std::vector<SlicePeaks>> decodePeaks(std::string_view chunk);

}  // namespace micc
