#include "libmicc/sound/relief_picture.h"

#include <algorithm>
#include <cmath>

#include "libmicc/sound/fingerprinter.h"

namespace micc {

std::optional<Image> reliefPicture(const std::string& path, double time, const Heartbeat& heartbeat) {
  // A frame in each column, and two bins in each row: up to 2.5 kHz.
  constexpr Size kSize = {256, 144};
  constexpr int kBinsPerRow = 2;
  constexpr double kReach = kSize.width * kFrameSeconds / 2;
  constexpr float kWhite = 8 * kNoiseRelief;
  Fingerprinter fingerprinter(Fingerprinter::Use::kQuery);
  SoundReader reader(path, heartbeat);
  std::optional<int> track;
  while (const std::optional<SoundBlock> block = reader.next(time - kReach)) {
    if (block->time > time + kReach + kSliceSeconds) break;
    if (block->time < time - kReach - kSliceSeconds) continue;
    track = track.value_or(block->track);
    if (block->track == track) fingerprinter.listener().hear(*block);
  }
  VideoFacts unused;
  const Fingerprint sound = fingerprinter.finish(unused);
  if (sound.outline.passages.empty()) return std::nullopt;
  const SoundPassage& passage = sound.outline.passages[0];
  const int64_t first_frame = std::llround(passage.frameAt(time - kReach));
  Image picture(kSize.width, kSize.height);
  for (int64_t slice = 0; slice < std::ssize(passage.heard); ++slice) {
    const std::string relief = sound.records.reliefs.at(slice);
    for (int frame = 0; frame < kSliceFrames; ++frame) {
      const int64_t x = slice * kSliceFrames + frame - first_frame;
      if (x < 0 || x >= kSize.width) continue;
      const auto* cells =
          reinterpret_cast<const int8_t*>(relief.data()) + ptrdiff_t{frame} * kSpectrumBins + kLowestPeakBin;
      for (int y = kSize.height - 1; y >= 0; --y, cells += kBinsPerRow) {
        const float height = *std::max_element(cells, cells + kBinsPerRow);
        picture.row(y)[x] = static_cast<uint8_t>(UINT8_MAX * std::clamp(height / kWhite, 0.0F, 1.0F));
      }
    }
  }
  return picture;
}

}  // namespace micc
