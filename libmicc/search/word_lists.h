// Reading the lists of some words in all the indexes of a collection, one word after another.
#pragma once

#include <bit>
#include <span>
#include <vector>

#include "libmicc/index/posting_reader.h"
#include "libmicc/search/collection.h"
#include "libmicc/search/hamming.h"
#include "libmicc/vocabulary/quantiser.h"

namespace micc {

// One word and signature to look up.
struct Probe {
  uint64_t signature = 0;
  uint32_t word = kNoWord;
  uint32_t longest = UINT32_MAX;  // a word with more postings than this is not worth reading
};

class WordLists {
 public:
  // Consecutive postings of a list. They are in order of keyframe, and so are the parts.
  struct Part {
    PostingSlice postings;
    uint64_t first_keyframe;  // of its index, in the collection

    uint64_t keyframe(size_t number) const { return first_keyframe + postings.keyframe(number); }
  };

  // `probes` are in order of word. Asks the disk ahead of time for the lists that may be short enough for one
  // of them.
  WordLists(const Collection& collection, std::span<const Probe> probes);

  // Give it the same probes, in order. False if the list is too long for this one.
  bool turnTo(const Probe& probe);
  const std::vector<Part>& parts() const { return parts_; }
  uint32_t size() const { return size_; }

  // Calls visit(number, distance) for those of a part's postings from `begin` up to `end` that are at most
  // `most` bits from `signature`. `visit` may lower `most`.
  template <typename Visit>
  [[gnu::always_inline]] void visitNear(const Part& part, size_t begin, size_t end, uint64_t signature,
                                        const int& most, Visit visit) const {
    for (size_t first = begin; first < end && most >= 0; first += kSignaturesPerMask) {
      const size_t count = std::min(kSignaturesPerMask, end - first);
      for (uint64_t mask = near_mask_(part.postings.packedSignatures(first), count, signature, most);
           mask != 0; mask &= mask - 1) {
        const size_t number = first + std::countr_zero(mask);
        const int distance = std::popcount(part.postings.signature(number) ^ signature);
        if (distance <= most) visit(number, distance);
      }
    }
  }

 private:
  void readNextList();

  const Collection& collection_;
  NearMask near_mask_ = nearMaskKernel(activeIsa());
  std::vector<uint32_t> words_;
  std::vector<bool> too_long_;
  std::vector<ListReader> readers_;
  size_t next_word_ = 0;
  std::vector<PostingSlice> slices_;
  std::vector<Part> parts_;
  uint32_t size_ = 0;
};

}  // namespace micc
