#include "libmicc/search/neighbourhood.h"

#include <algorithm>
#include <array>
#include <bit>

#include "libmicc/index/posting_reader.h"
#include "libmicc/io/parallel.h"
#include "libmicc/search/hamming.h"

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

// The lists of some words in all the indexes, one word after another.
class WordLists {
 public:
  // Asks the disk ahead of time for the lists that may be short enough for one of the probes.
  WordLists(const Collection& collection, std::span<const Probe> probes, const SearchOptions& options)
      : collection_(collection), options_(options) {
    std::vector<int64_t> room;
    for (const Probe& probe : probes) {
      if (words_.empty() || words_.back() != probe.word) {
        words_.push_back(probe.word);
        room.push_back(0);
      }
      room.back() = std::max<int64_t>(room.back(), probe.longest);
    }
    std::vector<std::vector<ListPlace>> places;
    for (const Index& index : collection.indexes()) {
      places.push_back(locateLists(index, words_));
      for (size_t word = 0; word < words_.size(); ++word)
        room[word] -= static_cast<int64_t>(places.back()[word].least);
    }
    for (const int64_t left : room) too_long_.push_back(left < 0);
    readers_.reserve(places.size());
    for (size_t index = 0; index < places.size(); ++index) {
      for (size_t word = 0; word < words_.size(); ++word) {
        if (too_long_[word]) places[index][word] = {};
      }
      readers_.emplace_back(collection.indexes()[index], std::move(places[index]));
    }
  }

  // Give it the same probes, in order. Appends to `found`.
  ProbeResult answer(const Probe& probe, std::vector<NearFeature>& found) {
    if (next_word_ == 0 || words_[next_word_ - 1] != probe.word) readNextList();
    if (too_long_[next_word_ - 1] || size_ > probe.longest) return {.list_size = probe.longest + 1};
    near_.clear();
    int limit = options_.usesSignatures() ? kMostBitsApart : 64;
    for (uint32_t slice = 0; slice < slices_.size(); ++slice) {
      findNear(slice, probe.signature, limit);
      // Cutting as it goes leaves the same in the end, and spares most of the work on a long list.
      constexpr size_t kWorthCutting = 24;
      const bool due = near_.size() >= kWorthCutting || slice + 1 == slices_.size();
      if (due && options_.method == Method::kFull) limit = keepNearest(near_, limit);
    }
    for (const auto& [slice, number, distance] : near_) {
      found.push_back({first_keyframes_[slice] + slices_[slice].keyframe(number),
                       slices_[slice].place(number).bits(), distance});
    }
    return {size_, static_cast<uint32_t>(near_.size()), static_cast<uint32_t>(limit)};
  }

 private:
  struct NearPosting {
    uint32_t slice;
    uint16_t number;
    uint16_t distance;
  };

  void readNextList() {
    slices_.clear();
    first_keyframes_.clear();
    for (size_t index = 0; index < readers_.size(); ++index) {
      readers_[index].read(next_word_, words_[next_word_], slices_);
      first_keyframes_.resize(slices_.size(), collection_.firstKeyframe(index));
    }
    size_ = 0;
    for (const PostingSlice& slice : slices_) size_ += slice.size();
    ++next_word_;
  }

  MICC_VECTORISED void findNear(uint32_t number, uint64_t signature, int most) {
    const PostingSlice& slice = slices_[number];
    for (size_t first = 0; first < slice.size(); first += kSignaturesPerMask) {
      const size_t count = std::min(kSignaturesPerMask, slice.size() - first);
      for (uint64_t mask = near_mask_(slice.packedSignatures(first), count, signature, most); mask != 0;
           mask &= mask - 1) {
        const auto at = static_cast<uint16_t>(first + std::countr_zero(mask));
        near_.push_back({number, at, static_cast<uint16_t>(std::popcount(slice.signature(at) ^ signature))});
      }
    }
  }

  const Collection& collection_;
  const SearchOptions& options_;
  NearMask near_mask_ = nearMaskKernel(activeIsa());
  std::vector<uint32_t> words_;
  std::vector<bool> too_long_;
  std::vector<ListReader> readers_;
  size_t next_word_ = 0;
  std::vector<PostingSlice> slices_;
  std::vector<uint64_t> first_keyframes_;  // of each slice's index
  uint32_t size_ = 0;
  std::vector<NearPosting> near_;
};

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
    WordLists lists(shard, some, options);
    for (const Probe& probe : some) part.results.push_back(lists.answer(probe, part.near));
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
    if (options.method == Method::kFull) limit = keepNearest(near, static_cast<int>(limit));
    whole.results.push_back({static_cast<uint32_t>(list_size), static_cast<uint32_t>(near.size()), limit});
    whole.near.insert(whole.near.end(), near.begin(), near.end());
  }
  return whole;
}

}  // namespace micc
