#include <algorithm>
#include <cmath>
#include <map>

#include "libmicc/search/candidates.h"

namespace micc {
namespace {

// All in keyframe intervals: from one slot to the next, and how far from its offset a frame pair votes and
// belongs to a seed.
constexpr double kSlotStep = 4;
constexpr double kVoteReach = 1.5;
constexpr double kSeedReach = 2.5;

// Lesser peaks of a slot are tried too, for footage that the reference repeats.
constexpr double kLeastShareOfBestPeak = 0.25;
constexpr size_t kPeaksPerSlot = 24;
// Where a still scene makes all offsets alike, the one that suits the whole window comes first.
constexpr double kWholeWindowBonus = 0.25;

using OffsetBins = std::map<int64_t, double>;

OffsetBins accumulateVotes(std::span<const FramePair> pairs, double interval) {
  OffsetBins bins;
  for (const FramePair& pair : pairs) {
    const double offset = pair.offset() / interval;
    for (auto bin = static_cast<int64_t>(std::ceil(offset - kVoteReach));
         static_cast<double>(bin) < offset + kVoteReach; ++bin) {
      bins[bin] += pair.score * (1 - std::pow((static_cast<double>(bin) - offset) / kVoteReach, 2));
    }
  }
  return bins;
}

std::pair<int64_t, double> highestBin(const OffsetBins& bins) {
  return *std::max_element(bins.begin(), bins.end(),
                           [](const auto& a, const auto& b) { return a.second < b.second; });
}

double binValue(const OffsetBins& bins, int64_t bin) {
  const auto found = bins.find(bin);
  return found == bins.end() ? 0 : found->second;
}

// Adds to the seed those of `pairs`, which are some of the candidate's, that lie near its offset.
void gatherPairs(Seed& seed, const Candidate& candidate, std::span<const FramePair> pairs, double reach) {
  for (const FramePair& pair : pairs) {
    if (std::abs(pair.offset() - seed.offset) <= reach * candidate.interval)
      seed.pairs.push_back(&pair - candidate.pairs.data());
  }
}

}  // namespace

std::vector<Seed> findSeeds(const Candidate& candidate, Span window, const SearchOptions& options) {
  const std::vector<FramePair>& pairs = candidate.pairs;
  const double interval = candidate.interval;
  const OffsetBins whole = accumulateVotes(pairs, interval);
  const auto [best_bin, best_of_whole] = highestBin(whole);
  std::vector<Seed> seeds;
  if (!options.runs(Stage::kGeometry)) {
    seeds.push_back({best_of_whole, 0, static_cast<double>(best_bin) * interval, {}});
    gatherPairs(seeds.back(), candidate, pairs, kVoteReach);
    return seeds;
  }

  const auto stepOf = [&](const FramePair& pair) {
    return static_cast<int>(pair.query_time / (kSlotStep * interval));
  };
  // Slot s holds steps s and s + 1.
  for (auto begin = pairs.begin(); begin != pairs.end();) {
    const int slot = stepOf(*begin);
    const std::span<const FramePair> inside(
        begin, std::ranges::lower_bound(begin, pairs.end(), slot + 2, {}, stepOf));
    begin = std::ranges::lower_bound(begin, pairs.end(), slot + 1, {}, stepOf);

    const OffsetBins bins = accumulateVotes(inside, interval);
    const double least = kLeastShareOfBestPeak * highestBin(bins).second;
    std::vector<Seed> peaks;
    for (const auto& [bin, sum] : bins) {
      if (sum < least || sum <= binValue(bins, bin - 1) || sum < binValue(bins, bin + 1)) continue;
      const double bonus = 1 + kWholeWindowBonus * binValue(whole, bin) / best_of_whole;
      peaks.push_back({sum * bonus, slot, static_cast<double>(bin) * interval, {}});
    }
    std::ranges::stable_sort(peaks, std::greater(), &Seed::score);
    peaks.resize(std::min(peaks.size(), kPeaksPerSlot));
    for (Seed& peak : peaks) {
      gatherPairs(peak, candidate, inside, kSeedReach);
      if (window.holds(pairs[peak.pairs.at(0)].query_time)) seeds.push_back(std::move(peak));
    }
  }
  return seeds;
}

}  // namespace micc
