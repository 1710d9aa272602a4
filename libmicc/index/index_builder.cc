#include "libmicc/index/index_builder.h"

#include <algorithm>
#include <memory>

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

IndexBuilder::IndexBuilder(Output& output, const IndexSettings& settings, size_t memory)
    // Sorting, or growing, takes as much room again.
    : writer_(output, settings), most_postings_(std::max<size_t>(1, memory / sizeof(Posting) / 2)) {}

void IndexBuilder::add(const CodedVideo& video) {
  const uint32_t first_keyframe = writer_.addVideo(video.entry, video.thumbnail_chunks);
  for (size_t keyframe = 0; keyframe < video.postings.keyframes(); ++keyframe) {
    for (Posting posting : video.postings.read(keyframe, keyframe + 1)) {
      if (postings_.size() == most_postings_) spill();
      posting.keyframe += first_keyframe;
      postings_.push_back(posting);
    }
  }
}

void IndexBuilder::spill() {
  sortPostings(postings_);
  spills_.emplace_back().append(asBytes(postings_));
  postings_.clear();
}

void IndexBuilder::finish() {
  sortPostings(postings_);
  std::vector<PostingRun> runs = {
      [rest = std::span<const Posting>(postings_)]() mutable { return std::exchange(rest, {}); }};
  for (const ScratchFile& spill : spills_) runs.push_back(readSpill(spill));
  writer_.finish(runs);
}

}  // namespace micc
