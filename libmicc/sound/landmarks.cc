#include "libmicc/sound/landmarks.h"

#include <algorithm>
#include <bit>

#include "libmicc/io/radix_sort.h"

namespace micc {

std::vector<Landmark> landmarksOf(const SlicePeaks& slice, const SlicePeaks& next, size_t most) {
  // A pair is ranked by the product of its peaks' ranks. This keeps the very first from taking every pair.
  constexpr uint32_t kRankOffset = 3;
  struct Ranked {
    uint32_t rank;
    uint16_t first;
    uint16_t second;
  };
  struct Partner {
    int bin;
    int frame;
    uint32_t rank;
  };
  std::vector<Partner> partners;
  partners.reserve(slice.size() + next.size());
  for (const auto& [peaks, first_frame] : {std::pair(&slice, 0), std::pair(&next, kSliceFrames)}) {
    for (uint32_t rank = kRankOffset; const SoundPeak peak : *peaks)
      partners.push_back({peak.bin, first_frame + peak.frame, rank++});
  }
  radixSort(partners, std::bit_width<unsigned>(kSpectrumBins - 1),
            [](const Partner& one) { return static_cast<uint32_t>(one.bin); });

  const auto landmarkOf = [&](size_t first, size_t second) {
    const Partner& a = partners[first];
    const Partner& b = partners[second];
    return Landmark{a.frame, a.bin, b.frame - a.frame, b.bin - a.bin};
  };
  std::vector<Ranked> pairs;
  uint32_t rank_bits = 0;
  for (size_t first = 0, lowest = 0; first < partners.size(); ++first) {
    if (partners[first].frame >= kSliceFrames) continue;
    const int bin = partners[first].bin;
    while (partners[lowest].bin < bin - Landmark::kWidestRise) ++lowest;
    for (size_t second = lowest;
         second < partners.size() && partners[second].bin <= bin + Landmark::kWidestRise; ++second) {
      if (!landmarkOf(first, second).isValid()) continue;
      pairs.push_back({partners[first].rank * partners[second].rank, static_cast<uint16_t>(first),
                       static_cast<uint16_t>(second)});
      rank_bits |= pairs.back().rank;
    }
  }
  radixSort(pairs, std::bit_width(rank_bits), [](const Ranked& pair) { return pair.rank; });
  std::vector<Landmark> landmarks(std::min(most, pairs.size()));
  for (size_t number = 0; number < landmarks.size(); ++number)
    landmarks[number] = landmarkOf(pairs[number].first, pairs[number].second);
  return landmarks;
}

void visitLandmarks(const SoundOutline& outline,
                    const std::function<std::vector<SlicePeaks>(size_t)>& chunkAt,
                    const std::function<void(uint32_t, const Landmark&)>& visit) {
  size_t chunk = 0;
  uint32_t first_slice = 0;
  for (const SoundPassage& passage : outline.passages) {
    first_slice += kSlicesBeforePassage;
    SlicePeaks previous;
    uint32_t slice = first_slice - 1;
    const auto goOn = [&](SlicePeaks next) {
      if (!previous.empty()) {
        for (const Landmark& landmark : landmarksOf(previous, next)) visit(slice, landmark);
      }
      previous = std::move(next);
      ++slice;
    };
    for (size_t left = passage.chunks(); left > 0; --left) {
      for (SlicePeaks& peaks : chunkAt(chunk++)) goOn(std::move(peaks));
    }
    goOn({});
    first_slice += passage.slices();
  }
}

}  // namespace micc
