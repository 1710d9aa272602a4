#include "libmicc/sound/fingerprint.h"

#include <algorithm>
#include <cstring>

namespace micc {

static_assert(sizeof(SoundPeak) == 2);

bool SoundOutline::isUsable() const {
  return std::ranges::any_of(
      passages, [](const SoundPassage& passage) { return std::ranges::count(passage.heard, true) > 0; });
}

size_t SoundOutline::chunks() const {
  size_t count = 0;
  for (const SoundPassage& passage : passages) count += passage.chunks();
  return count;
}

size_t SoundOutline::slices() const {
  size_t count = 0;
  for (const SoundPassage& passage : passages) count += kSlicesBeforePassage + passage.slices();
  return count;
}

std::string encodePeaks(std::span<const SlicePeaks> slices) {
  std::string chunk;
  for (const SlicePeaks& peaks : slices) {
    chunk += static_cast<char>(peaks.size());
    chunk += asBytes(peaks);
  }
  return chunk;
}

std::optional<std::vector<SlicePeaks>> decodePeaks(std::string_view chunk) {
  std::vector<SlicePeaks> slices;
  slices.reserve(kSlicesPerChunk);
  while (!chunk.empty()) {
    const size_t count = static_cast<uint8_t>(chunk[0]);
    const size_t bytes = count * sizeof(SoundPeak);
    if (slices.size() == kSlicesPerChunk || count > kPeaksPerSlice || bytes >= chunk.size())
      return std::nullopt;
    SlicePeaks& peaks = slices.emplace_back(count);
    if (count > 0) std::memcpy(peaks.data(), &chunk[1], bytes);
    const auto isOutside = [](SoundPeak peak) {
      return peak.bin < kLowestPeakBin || peak.bin >= kPeakBinsEnd;
    };
    if (std::ranges::any_of(peaks, isOutside)) return std::nullopt;
    chunk.remove_prefix(1 + bytes);
  }
  return slices;
}

}  // namespace micc
