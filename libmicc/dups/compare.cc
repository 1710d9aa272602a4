#include "libmicc/dups/compare.h"

#include <algorithm>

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

struct StoredVideo {
  ContentId content;
  VideoId id;
};

// Each pair is looked at once, by the search for its newer video.
class Comparer {
 public:
  Comparer(const Library& library, int64_t memory, LibraryWriter& writer)
      : library_(library),
        writer_(writer),
        batch_keyframes_(memory / kBatchShareOfMemory / kBytesPerReadKeyframe),
        quantiser_(library.vocabulary(), {.device = Device::kCpu}, 0),
        searcher_(library.segments(), quantiser_) {}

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
    size_t delivered = 0;
    pipelineOver(
        batch,
        [&](const StoredVideo& video) {
          const auto isOlder = [&](VideoId other) {
            return library_.content(other).value_or(video.content) < video.content;
          };
          return searcher_.searchBothWays(video.id, storedQuery(std::move(coded[&video - batch.data()])),
                                          isOlder);
        },
        [&](const std::vector<Searcher::BothWays>& found) {
          record(batch[delivered++].content, found);
          progress.advance();
        });
  }

  void record(ContentId own, const std::vector<Searcher::BothWays>& found) {
    std::vector<PairingRow> rows;
    for (const auto& [video, forth, back] : found) {
      const ContentId other = library_.content(video).value_or(kNoContent);
      if (forth) rows.push_back({own, other, pairingOf(*forth)});
      if (back) rows.push_back({other, own, pairingOf(*back)});
    }
    writer_.catalogue().setCompared(own, kSearchVersion, rows);
    writer_.commitIfDue();
  }

  const Library& library_;
  LibraryWriter& writer_;
  int64_t batch_keyframes_;

  Quantiser quantiser_;
  Searcher searcher_;
};

}  // namespace

void compareNewContents(const Library& library, const std::vector<ContentId>& contents, int64_t memory,
                        LibraryWriter& writer) {
  std::vector<ContentId> newcomers = contents;
  std::erase_if(newcomers,
                [&](ContentId content) { return writer.catalogue().isCompared(content, kSearchVersion); });
  if (!newcomers.empty()) Comparer(library, memory, writer).compare(newcomers);
  writer.commit();
}

}  // namespace micc
