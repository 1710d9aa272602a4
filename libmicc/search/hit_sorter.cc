#include "libmicc/search/hit_sorter.h"

#include <algorithm>
#include <bit>
#include <optional>
#include <utility>

#include "libmicc/io/parallel.h"
#include "libmicc/io/radix_sort.h"

namespace micc {

HitSorter::HitSorter(const std::vector<uint32_t>& first_keyframes, size_t memory) : spool_(memory / 2) {
  // At most 100 MB of hits, and seldom more than five.
  constexpr uint32_t kKeyframesPerPile = 1024;
  for (size_t query = 0; query + 1 < first_keyframes.size(); ++query) {
    for (uint32_t begin = first_keyframes[query]; begin < first_keyframes[query + 1];
         begin += kKeyframesPerBlock) {
      const uint32_t end = std::min(begin + kKeyframesPerBlock, first_keyframes[query + 1]);
      if (piles_.empty() || end - piles_.back().block_starts[0] > kKeyframesPerPile)
        piles_.push_back({{begin}});
      piles_.back().block_starts.push_back(end);
      pile_of_.resize(end, piles_.size() - 1);
    }
  }
  most_waiting_ = memory / 4 / sizeof(JoinedHit) / std::max<size_t>(1, piles_.size());
}

void HitSorter::add(std::span<const JoinedHit> hits) {
  for (const JoinedHit& hit : hits) {
    Pile& pile = piles_[pile_of_[hit.own]];
    pile.waiting.push_back(hit);
    if (pile.waiting.size() < most_waiting_) continue;
    pile.records.push_back(spool_.size());
    spool_.append(asBytes(pile.waiting));
    pile.waiting.clear();
  }
}

void HitSorter::finish(const Sifter& sift, Spool& sorted) {
  auto next = piles_.begin();
  pipeline([&] { return next != piles_.end() ? std::optional(&*next++) : std::nullopt; },
           [&](Pile* pile) { return sortPile(*pile, sift); },
           [&](const std::vector<std::string>& records) {
             for (const std::string& record : records) sorted.append(record);
           });
}

std::vector<std::string> HitSorter::sortPile(Pile& pile, const Sifter& sift) const {
  std::vector<JoinedHit> all;
  for (const size_t record : pile.records) appendValues(spool_.at(record), all);
  std::ranges::copy(std::exchange(pile.waiting, {}), std::back_inserter(all));
  const uint32_t first = pile.block_starts[0];
  std::vector<std::string> records(pile.block_starts.back() - first);
  radixSort(all, std::bit_width(records.size()), [&](const JoinedHit& hit) { return hit.own - first; });
  std::vector<JoinedHit> block;
  auto begin = all.begin();
  for (const uint32_t block_end : std::span(pile.block_starts).subspan(1)) {
    const auto end =
        std::partition_point(begin, all.end(), [&](const JoinedHit& hit) { return hit.own < block_end; });
    block.assign(std::exchange(begin, end), end);
    sift(block);
    for (const JoinedHit& hit : block) records[hit.own - first].append(asBytes(std::span(&hit, 1)));
  }
  return records;
}

}  // namespace micc
