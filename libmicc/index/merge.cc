#include "libmicc/index/merge.h"

#include <bit>
#include <optional>

#include <algorithm>
#include <iterator>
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

template <typename Numbers>
PostingRun renumberedPostings(const Index& index, Numbers numbers) {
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

// Slices move with their videos, by a shift that is the same for many in a row.
class SliceShifts {
 public:
  // In rising order of `first`. From there on slices have numbers from `next`, or are dropped.
  void add(uint32_t first, std::optional<uint32_t> next) {
    const int64_t shift = next ? int64_t{*next} - first : kDropped;
    if (!shifts_.empty() && shifts_.back() == shift) return;
    firsts_.push_back(first);
    shifts_.push_back(shift);
  }

  std::optional<uint32_t> of(uint32_t slice) const {
    const int64_t shift = shifts_[std::ranges::upper_bound(firsts_, slice) - firsts_.begin() - 1];
    return shift == kDropped ? std::nullopt : std::optional<uint32_t>(slice + shift);
  }

 private:
  static constexpr int64_t kDropped = INT64_MIN;
  std::vector<uint32_t> firsts_;
  std::vector<int64_t> shifts_;
};

// Returns the runs of their postings, but for those that go to `added`.
std::vector<PostingRun> copySounds(const std::vector<MergeSource>& sources, IndexWriter& writer,
                                   PostingSorter& added) {
  std::vector<PostingRun> runs;
  uint32_t video = 0;
  for (const auto& [whole, dropped, sounds] : sources) {
    const Index index = whole.ofSound();
    SliceShifts shifts;
    for (uint32_t number = 0; number < index.videoCount(); ++number) {
      if (!dropped.empty() && dropped[number]) {
        shifts.add(index.firstKeyframe(number), std::nullopt);
        continue;
      }
      if (const Index::Sound own = index.sound(number); own.outline.examined) {
        const auto chunkAt = [&](size_t chunk) { return index.peakChunk(own.chunk_offsets[chunk]); };
        shifts.add(index.firstKeyframe(number), writer.addSound(video, own.outline, chunkAt));
      } else if (sounds && sounds->has(number)) {
        sounds->write(number, video, writer, added);
      }
      ++video;
    }
    runs.push_back(renumberedPostings(index, std::move(shifts)));
  }
  return runs;
}

}  // namespace

void mergeIndexes(const std::vector<MergeSource>& sources, Output& output, const MergeChanges& changes) {
  const IndexSettings settings = changes.settings.value_or(sources.at(0).index.settings());
  for (const MergeSource& source : sources) requireCompatible(source.index, settings);

  IndexWriter writer(output, settings);
  std::vector<PostingRun> runs;
  uint32_t keyframes = 0;
  for (const auto& [index, dropped, sounds] : sources) {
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
  // An hour of sound has 11 MB of postings.
  constexpr size_t kAddedPostingsMemory = size_t{128} << 20;
  PostingSorter added(kAddedPostingsMemory);
  std::vector<PostingRun> sound_runs;
  if (settings.features.sound) sound_runs = copySounds(sources, writer, added);
  std::ranges::move(added.finish(), std::back_inserter(sound_runs));
  writer.finish(runs, sound_runs);
}

}  // namespace micc
