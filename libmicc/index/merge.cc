#include "libmicc/index/merge.h"

#include "libmicc/index/index_writer.h"
#include "libmicc/index/posting_reader.h"

namespace micc {
namespace {

constexpr uint32_t kDroppedKeyframe = UINT32_MAX;

// The postings of `index`, with keyframe k as renumbered[k].
PostingRun renumberedPostings(const Index& index, std::vector<uint32_t> renumbered) {
  return [run = allPostings(index), renumbered = std::move(renumbered),
          kept = std::vector<Posting>()]() mutable {
    kept.clear();
    for (auto batch = run(); !batch.empty(); batch = run()) {
      for (Posting posting : batch) {
        posting.keyframe = renumbered[posting.keyframe];
        if (posting.keyframe != kDroppedKeyframe) kept.push_back(posting);
      }
      if (!kept.empty()) break;
    }
    return std::span<const Posting>(kept);
  };
}

}  // namespace

void mergeIndexes(const std::vector<MergeSource>& sources, Output& output) {
  const IndexSettings& settings = sources.at(0).index.settings();
  for (const MergeSource& source : sources) requireCompatible(source.index, settings);

  IndexWriter writer(output, settings);
  std::vector<PostingRun> runs;
  uint32_t keyframes = 0;
  for (const auto& [index, dropped] : sources) {
    const uint32_t first = keyframes;
    std::vector<uint32_t> renumbered(dropped.empty() ? 0 : index.keyframeCount(), kDroppedKeyframe);
    for (uint32_t number = 0; number < index.videoCount(); ++number) {
      if (!dropped.empty() && dropped[number]) continue;
      writer.copyVideo(index, number);
      for (uint32_t old = index.firstKeyframe(number); old < index.firstKeyframe(number + 1);
           ++old, ++keyframes) {
        if (!renumbered.empty()) renumbered[old] = keyframes;
      }
    }
    runs.push_back(dropped.empty() ? allPostings(index, first)
                                   : renumberedPostings(index, std::move(renumbered)));
  }
  writer.finish(runs);
}

}  // namespace micc
