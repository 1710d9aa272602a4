#include "libmicc/search/neighbourhood.h"

#include <algorithm>
#include <array>

#include "libmicc/io/parallel.h"

namespace micc {
namespace {

// Jegou, Douze and Schmid's threshold for 64 bits.
constexpr int kMostBitsApart = 24;

// In a large library chance alone puts hundreds of postings within kMostBitsApart of any feature. Only the
// nearest few are worth a vote, but near ones are let in generously, since a video may have many copies.
// Returns the distance at which it cut, which is no more than `most`. More postings can only lower it.
template <typename Near>
int keepNearest(std::vector<Near>& near, int most) {
  constexpr size_t kFarthestAllowance = 8;
  constexpr int kBitsPerDoubling = 2;
  constexpr size_t kLargestAllowance = 512;
  if (near.size() <= kFarthestAllowance && most == kMostBitsApart) return most;
  std::array<size_t, kMostBitsApart + 1> counts{};
  for (const Near& posting : near) ++counts[posting.distance];
  int limit = 0;
  for (size_t total = counts[0]; limit < most; ++limit) {
    total += counts[limit + 1];
    const int doublings = (kMostBitsApart - limit - 1) / kBitsPerDoubling;
    if (total > std::min(kLargestAllowance, kFarthestAllowance << doublings) && total > counts[limit + 1])
      break;
  }
  std::erase_if(near, [&](const Near& posting) { return static_cast<int>(posting.distance) > limit; });
  near.resize(std::min(near.size(), kLargestAllowance));
  return limit;
}

struct NearPosting {
  uint32_t part;
  uint16_t number;
  uint16_t distance;
};

// The list is the probe's. Appends to `found`; `near` is only room to work in.
MICC_VECTORISED ProbeResult answerProbe(const Probe& probe, const WordLists& lists,
                                        const SearchOptions& options, std::vector<NearPosting>& near,
                                        std::vector<NearFeature>& found) {
  const std::vector<WordLists::Part>& parts = lists.parts();
  near.clear();
  int limit = options.usesSignatures() ? kMostBitsApart : 64;
  for (uint32_t part = 0; part < parts.size(); ++part) {
    lists.visitNear(parts[part], 0, parts[part].postings.size(), probe.signature, limit,
                    [&](uint16_t number, uint16_t distance) {
                      near.push_back({part, number, distance});
                    });
    // Cutting as it goes leaves the same in the end, and spares most of the work on a long list.
    constexpr size_t kWorthCutting = 24;
    const bool due = near.size() >= kWorthCutting || part + 1 == parts.size();
    if (due && options.method == Method::kFull) limit = keepNearest(near, limit);
  }
  for (const auto& [part, number, distance] : near)
    found.push_back({parts[part].keyframe(number), parts[part].postings.place(number).bits(), distance});
  return {lists.size(), static_cast<uint32_t>(near.size()), static_cast<uint32_t>(limit)};
}

}  // namespace

std::vector<Neighbourhood> findNeighbourhood(const Collection& shard, std::span<const Probe> probes,
                                             const SearchOptions& options) {
  // Enough to keep a disk's queue full, and few enough that one screenshot is shared among the cores.
  constexpr size_t kProbesPerTask = 512;
  std::vector<Neighbourhood> parts((probes.size() + kProbesPerTask - 1) / kProbesPerTask);
  parallelFor(probes.size(), kProbesPerTask, [&](size_t begin, size_t end) {
    const std::span<const Probe> some = probes.subspan(begin, end - begin);
    Neighbourhood& part = parts[begin / kProbesPerTask];
    part.results.reserve(some.size());
    WordLists lists(shard, some);
    std::vector<NearPosting> near;
    for (const Probe& probe : some) {
      part.results.push_back(lists.turnTo(probe) ? answerProbe(probe, lists, options, near, part.near)
                                                 : ProbeResult{.list_size = probe.longest + 1});
    }
  });
  return parts;
}

// The whole is cut no farther out than any part was, and up to there the parts have kept all that decides the
// cut.
Neighbourhood joinNeighbourhoods(std::span<const Neighbourhood> parts, std::span<const Probe> probes,
                                 const SearchOptions& options) {
  Neighbourhood whole;
  std::vector<size_t> taken(parts.size());
  std::vector<NearFeature> near;
  for (size_t probe = 0; probe < probes.size(); ++probe) {
    uint64_t list_size = 0;
    uint32_t limit = 64;
    near.clear();
    for (size_t part = 0; part < parts.size(); ++part) {
      const ProbeResult& partial = parts[part].results.at(probe);
      const auto first = parts[part].near.begin() + static_cast<ptrdiff_t>(taken[part]);
      near.insert(near.end(), first, first + partial.near);
      taken[part] += partial.near;
      list_size += partial.list_size;
      limit = std::min(limit, partial.limit);
    }
    if (list_size > probes[probe].longest) {
      whole.results.push_back({.list_size = probes[probe].longest + 1});
      continue;
    }
    const auto keyframeOf = [](const NearFeature& feature) -> uint64_t { return feature.keyframe; };
    if (!std::ranges::is_sorted(near, {}, keyframeOf)) std::ranges::stable_sort(near, {}, keyframeOf);
    if (options.method == Method::kFull) limit = keepNearest(near, static_cast<int>(limit));
    whole.results.push_back({static_cast<uint32_t>(list_size), static_cast<uint32_t>(near.size()), limit});
    whole.near.insert(whole.near.end(), near.begin(), near.end());
  }
  return whole;
}

}  // namespace micc
