// Reading an index. Opening reads the directory alone; each part is checked when it is used, and
// damage is then a FileError. Thread-safe.
#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "libmicc/index/coded_video.h"
#include "libmicc/index/layout.h"

namespace micc {

class SeekableStream;

// Sorted rows that say where the postings of each range of words are.
struct WordTable {
  std::vector<uint32_t> last_words;
  std::vector<uint64_t> offsets;
};

// A cheap handle: copies share the open file, which stays readable even if it is deleted.
class Index {
 public:
  // An Index for each of the streams that the file holds.
  static std::vector<Index> open(const std::string& path);

  const std::string& name() const;
  const IndexSettings& settings() const;
  uint32_t videoCount() const;
  uint32_t keyframeCount() const;
  uint64_t postingCount() const;

  uint32_t videoOf(uint32_t keyframe) const;
  // `video` may be videoCount().
  uint32_t firstKeyframe(uint32_t video) const;

  struct Video {
    VideoEntry entry;
    std::vector<uint64_t> chunk_offsets;
  };
  Video video(uint32_t number) const;

  std::string thumbnailChunk(uint64_t offset) const;
  // kThumbnailsPerChunk thumbnails, or what is left, starting with number chunk * kThumbnailsPerChunk.
  std::vector<Image> thumbnails(const Video& video, size_t chunk) const;

  // The videos as they were added, but for the order of their postings. Takes one pass over all postings,
  // however many videos are asked for.
  std::vector<CodedVideo> readVideos(std::span<const uint32_t> numbers) const;

  // Reads and checks every part.
  void check() const;

  // The rest is for posting_reader.h.
  const WordTable& pages() const;
  // Has one more offset than words: where its last block ends.
  WordTable page(size_t number) const;
  const SeekableStream& stream() const;
  [[noreturn]] void corrupt(const std::string& what) const;

 private:
  struct State;
  std::shared_ptr<const State> state_;
};

// Throws a FileError that names the index and the difference, unless it can be used with `wanted`.
void requireCompatible(const Index& index, const IndexSettings& wanted);

}  // namespace micc
