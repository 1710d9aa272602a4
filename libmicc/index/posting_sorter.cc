#include "libmicc/index/posting_sorter.h"

#include <algorithm>
#include <bit>
#include <memory>
#include <utility>

#include "libmicc/io/radix_sort.h"

namespace micc {
namespace {

PostingRun readSpill(const ScratchFile& spill) {
  // Small, since a very long video leaves hundreds of spills to be read at once.
  constexpr size_t kBatch = 512;
  return [input = std::make_shared<Input>(spill.path()), batch = std::vector<Posting>(kBatch)]() mutable {
    const size_t bytes = input->read({reinterpret_cast<char*>(batch.data()), kBatch * sizeof(Posting)});
    return std::span<const Posting>(batch.data(), bytes / sizeof(Posting));
  };
}

// They come in order of keyframe, so a stable sort by word leaves little to do.
void sortPostings(std::vector<Posting>& postings) {
  uint32_t word_bits = 0;
  for (const Posting& posting : postings) word_bits |= posting.word;
  radixSort(postings, std::bit_width(word_bits), [](const Posting& posting) { return posting.word; });
  for (auto begin = postings.begin(), end = begin; begin != postings.end(); begin = end) {
    while (++end != postings.end() && end->word == begin->word && end->keyframe == begin->keyframe) {
    }
    if (end - begin > 1) std::sort(begin, end);
  }
}

}  // namespace

// Sorting, or growing, takes as much room again.
PostingSorter::PostingSorter(size_t memory)
    : most_postings_(std::max<size_t>(1, memory / sizeof(Posting) / 2)) {}

void PostingSorter::spill() {
  sortPostings(postings_);
  spills_.emplace_back().append(asBytes(postings_));
  postings_.clear();
}

std::vector<PostingRun> PostingSorter::finish() {
  sortPostings(postings_);
  std::vector<PostingRun> runs = {
      [rest = std::span<const Posting>(postings_)]() mutable { return std::exchange(rest, {}); }};
  for (const ScratchFile& spill : spills_) runs.push_back(readSpill(spill));
  return runs;
}

}  // namespace micc
