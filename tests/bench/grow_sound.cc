// Writes hours of synthetic fingerprints to stdout: grow_sound HOURS FINGERPRINTS...
//
// They are pieces of the given ones, each played backwards in another key and at another tempo. So they have
// the chords, the held notes and the uneven lists of real sound, and are no copy of any.
#include <cmath>
#include <cstdio>
#include <random>
#include <string>
#include <vector>

#include "libmicc/sound/fingerprint_stream.h"

namespace micc {
namespace {

constexpr size_t kTrackSlices = 240;  // about a song
constexpr int kPieceSlices = 8;
constexpr int kMostSemitones = 5;
constexpr double kMostTempoOctaves = 0.4;

using Slices = std::vector<SlicePeaks>;

std::vector<Slices> readSources(const std::vector<std::string>& paths) {
  std::vector<Slices> sources;
  forEachStream(paths, [&](RecordReader& records) {
    while (const std::optional<FingerprintedFile> file = readFingerprint(records)) {
      Slices slices;
      const Spool& chunks = file->sound.records.chunks;
      for (size_t chunk = 0; chunk < chunks.size(); ++chunk) {
        const Slices part = decodePeaks(chunks.at(chunk)).value();
        slices.insert(slices.end(), part.begin(), part.end());
      }
      // A faster piece is made of more slices than it has.
      if (std::ssize(slices) >= kPieceSlices * 3 / 2) sources.push_back(std::move(slices));
    }
  });
  return sources;
}

void addPiece(const Slices& source, std::mt19937& random, Slices& track) {
  const double pitch =
      std::exp2(std::uniform_int_distribution(-kMostSemitones, kMostSemitones)(random) / 12.0);
  const double tempo =
      std::exp2(std::uniform_real_distribution(-kMostTempoOctaves, kMostTempoOctaves)(random));
  const double length = kPieceSlices * kSliceFrames * tempo;
  const double end = std::uniform_real_distribution<double>(
      length, static_cast<double>(source.size() * kSliceFrames))(random);
  std::uniform_real_distribution<double> rounding;
  const size_t first = track.size();
  track.resize(first + kPieceSlices);
  for (size_t rank = 0; rank < kPeaksPerSlice; ++rank) {
    for (auto slice = static_cast<size_t>((end - length) / kSliceFrames);
         static_cast<double>(slice * kSliceFrames) < end; ++slice) {
      if (rank >= source[slice].size()) continue;
      const SoundPeak peak = source[slice][rank];
      const auto frame = static_cast<int>(
          std::floor((end - static_cast<double>(slice * kSliceFrames + peak.frame)) / tempo));
      const auto bin = static_cast<int>(peak.bin * pitch + rounding(random));
      if (frame < 0 || frame >= kPieceSlices * kSliceFrames || bin < kLowestPeakBin || bin >= kPeakBinsEnd)
        continue;
      SlicePeaks& peaks = track[first + frame / kSliceFrames];
      if (peaks.size() < kPeaksPerSlice)
        peaks.push_back({static_cast<uint16_t>(frame % kSliceFrames), static_cast<uint16_t>(bin)});
    }
  }
}

FingerprintedFile makeTrack(size_t number, const std::vector<Slices>& sources, std::mt19937& random) {
  Slices slices;
  while (slices.size() < kTrackSlices) addPiece(sources[random() % sources.size()], random, slices);
  FingerprintedFile file{"synthetic/" + std::to_string(number)};
  file.facts.duration = kTrackSlices * kSliceSeconds;
  file.facts.audio_tracks = 1;
  file.sound.outline.passages.push_back({0, 0, file.facts.duration, std::vector<bool>(kTrackSlices, true)});
  for (size_t first = 0; first < kTrackSlices; first += kSlicesPerChunk)
    file.sound.records.chunks.append(encodePeaks(std::span(slices).subspan(first, kSlicesPerChunk)));
  return file;
}

}  // namespace
}  // namespace micc

int main(int argc, char** argv) try {
  using namespace micc;
  if (argc < 3) throw std::invalid_argument("usage: grow_sound HOURS FINGERPRINTS...");
  const std::vector<Slices> sources = readSources({argv + 2, argv + argc});
  if (sources.empty()) throw std::invalid_argument("no fingerprint is long enough");
  std::mt19937 random(1);  // NOLINT(cert-msc51-cpp)
  Output output("-");
  RecordWriter writer(output, proto::KIND_FINGERPRINTS, proto::FingerprintSettings());
  const auto tracks =
      static_cast<size_t>(std::ceil(std::stod(argv[1]) * 3600 / (kTrackSlices * kSliceSeconds)));
  for (size_t number = 0; number < tracks; ++number)
    writeFingerprint(makeTrack(number, sources, random),
                     [&](const Message& record) { writer.write(record); });
  writer.finish();
  output.commit();
} catch (const std::exception& error) {
  std::fprintf(stderr, "grow_sound: %s\n", error.what());
  return 1;
}
