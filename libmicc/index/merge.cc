#include "libmicc/index/merge.h"

#include <bit>
#include <optional>

#include "libmicc/index/index_writer.h"
#include "libmicc/index/posting_reader.h"

namespace micc {
namespace {

// New numbers for the keyframes of an index that loses some, in two bits a keyframe.
class Renumbering {
 public:
  // Give it every keyframe in order. `next` is the number of the next one that is kept.
  void add(bool kept, uint32_t next) {
    if (count_ % kGroupSize == 0) groups_.push_back({next, 0});
    groups_.back().kept |= uint32_t{kept} << count_++ % kGroupSize;
  }

  std::optional<uint32_t> of(uint32_t keyframe) const {
    const auto [first, kept] = groups_[keyframe / kGroupSize];
    const uint32_t own = uint32_t{1} << keyframe % kGroupSize;
    return kept & own ? std::optional(first + std::popcount(kept & (own - 1))) : std::nullopt;
  }

 private:
  static constexpr uint32_t kGroupSize = 32;
  struct Group {
    uint32_t first;
    uint32_t kept;
  };
  std::vector<Group> groups_;
  uint32_t count_ = 0;
};

PostingRun renumberedPostings(const Index& index, Renumbering numbers) {
  return [run = allPostings(index), numbers = std::move(numbers), kept = std::vector<Posting>()]() mutable {
    kept.clear();
    for (auto batch = run(); !batch.empty(); batch = run()) {
      for (const Posting& posting : batch) {
        if (const auto number = numbers.of(posting.keyframe)) kept.emplace_back(posting).keyframe = *number;
      }
      if (!kept.empty()) break;
    }
    return std::span<const Posting>(kept);
  };
}

}  // namespace

void mergeIndexes(const std::vector<MergeSource>& sources, Output& output, const MergeChanges& changes) {
  const IndexSettings settings = changes.settings.value_or(sources.at(0).index.settings());
  for (const MergeSource& source : sources) requireCompatible(source.index, settings);

  IndexWriter writer(output, settings);
  std::vector<PostingRun> runs;
  uint32_t keyframes = 0;
  for (const auto& [index, dropped] : sources) {
    const uint32_t first = keyframes;
    Renumbering renumbered;
    for (uint32_t number = 0; number < index.videoCount(); ++number) {
      const bool kept = dropped.empty() || !dropped[number];
      if (kept) writer.copyVideo(index, number, changes.without_paths);
      for (uint32_t old = index.firstKeyframe(number); old < index.firstKeyframe(number + 1);
           ++old, keyframes += kept)
        renumbered.add(kept, keyframes);
    }
    runs.push_back(dropped.empty() ? allPostings(index, first)
                                   : renumberedPostings(index, std::move(renumbered)));
  }
  writer.finish(runs);
}

}  // namespace micc
