#include "libmicc/dups/compare.h"

#include <algorithm>

#include "libmicc/dups/closer_look.h"
#include "libmicc/dups/pairing.h"
#include "libmicc/io/parallel.h"
#include "libmicc/io/progress.h"
#include "libmicc/search/searcher.h"
#include "libmicc/search/version.h"

namespace micc {
namespace {

// A keyframe's postings and its coded thumbnail, with room for vectors that double.
constexpr int64_t kBytesPerReadKeyframe = 20'000;
// The rest of the memory is for the searches and the catalogue.
constexpr int64_t kBatchShareOfMemory = 4;
// Videos whose doubts are settled together, and which a kill can therefore lose.
constexpr size_t kVideosPerRound = 256;

struct StoredVideo {
  ContentId content;
  VideoId id;
};

// Each pair is looked at once, by the search for its newer video.
class Comparer {
 public:
  Comparer(const Library& library, const WorkLimits& limits, LibraryWriter& writer)
      : library_(library),
        writer_(writer),
        batch_keyframes_(limits.memory / kBatchShareOfMemory / kBytesPerReadKeyframe),
        quantiser_(library.vocabulary(), {.device = Device::kCpu}, 0),
        searcher_(library.segments(), quantiser_),
        closer_look_(library, searcher_, limits) {}

  void compare(const std::vector<ContentId>& contents) {
    Progress progress("comparisons", static_cast<double>(contents.size()));
    for (const std::vector<StoredVideo>& batch : inBatches(contents)) search(batch, progress);
  }

 private:
  // Each batch lies in one segment, and costs one pass over it.
  std::vector<std::vector<StoredVideo>> inBatches(const std::vector<ContentId>& contents) const {
    std::vector<StoredVideo> videos;
    for (const ContentId content : contents) {
      if (const std::optional<VideoId> id = library_.video(content)) videos.push_back({content, *id});
    }
    std::ranges::sort(videos, {}, &StoredVideo::id);
    std::vector<std::vector<StoredVideo>> batches;
    int64_t room = 0;
    for (const StoredVideo& video : videos) {
      const Index& segment = library_.segments()[video.id.index];
      const int64_t size =
          1 + segment.firstKeyframe(video.id.video + 1) - segment.firstKeyframe(video.id.video);
      if (size > room || batches.back().back().id.index != video.id.index) {
        batches.emplace_back();
        room = batch_keyframes_;
      }
      batches.back().push_back(video);
      room -= size;
    }
    return batches;
  }

  void search(const std::vector<StoredVideo>& batch, Progress& progress) {
    std::vector<uint32_t> numbers;
    numbers.reserve(batch.size());
    for (const StoredVideo& video : batch) numbers.push_back(video.id.video);
    std::vector<CodedVideo> coded = library_.segments()[batch[0].id.index].readVideos(numbers);
    for (size_t first = 0; first < batch.size(); first += kVideosPerRound) {
      const std::span round =
          std::span(batch).subspan(first, std::min(kVideosPerRound, batch.size() - first));
      std::vector<FoundPair> pairs;
      size_t delivered = 0;
      pipelineOver(
          round,
          [&](const StoredVideo& video) {
            return searchOlder(video, std::move(coded[&video - batch.data()]));
          },
          [&](std::vector<Searcher::BothWays> all) {
            for (Searcher::BothWays& found : all) pairs.push_back({round[delivered].id, std::move(found)});
            ++delivered;
            progress.advance();
          });
      closer_look_.revise(pairs);
      for (const StoredVideo& video : round) record(video, pairs);
    }
  }

  std::vector<Searcher::BothWays> searchOlder(const StoredVideo& video, CodedVideo coded) const {
    return searcher_.searchBothWays(video.id, storedQuery(std::move(coded)), [&](VideoId other) {
      return library_.content(other).value_or(video.content) < video.content;
    });
  }

  void record(const StoredVideo& video, std::span<const FoundPair> pairs) {
    const ContentId own = video.content;
    std::vector<PairingRow> rows;
    for (const auto& [query, found] : pairs) {
      if (query != video.id) continue;
      const ContentId other = library_.content(found.reference).value_or(kNoContent);
      if (found.forward) rows.push_back({own, other, pairingOf(*found.forward)});
      if (found.backward) rows.push_back({other, own, pairingOf(*found.backward)});
    }
    writer_.catalogue().setCompared(own, kSearchVersion, rows);
    writer_.commitIfDue();
  }

  const Library& library_;
  LibraryWriter& writer_;
  int64_t batch_keyframes_;

  Quantiser quantiser_;
  Searcher searcher_;
  CloserLook closer_look_;
};

}  // namespace

void compareNewContents(const Library& library, const std::vector<ContentId>& contents,
                        const WorkLimits& limits, LibraryWriter& writer) {
  std::vector<ContentId> newcomers = contents;
  std::erase_if(newcomers,
                [&](ContentId content) { return writer.catalogue().isCompared(content, kSearchVersion); });
  if (!newcomers.empty()) Comparer(library, limits, writer).compare(newcomers);
  writer.commit();
}

}  // namespace micc
