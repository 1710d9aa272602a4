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
struct Shard;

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
  // If this machine has no copy of the shard's file, a node is asked for each part that is read. Nothing is
  // read for the sake of the name, the settings or the count of videos.
  static Index open(const Shard& shard);

  // Null unless it is on other machines.
  const Shard* remote() const;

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
    std::vector<uint64_t> peak_offsets = {};
  };
  Video video(uint32_t number) const;
  // Lets a node send the records of many videos together.
  void prefetchVideo(uint32_t number) const;

  std::string thumbnailChunk(uint64_t offset) const;
  // kThumbnailsPerChunk thumbnails, or what is left, starting with number chunk * kThumbnailsPerChunk.
  std::vector<Image> thumbnails(const Video& video, size_t chunk) const;

  // The same file, with its sound in place of its pictures for all that concerns postings and their
  // keyframes. Those are then slices.
  Index ofSound() const;
  Medium medium() const { return medium_; }

  struct Sound {
    SoundOutline outline;
    std::vector<uint64_t> chunk_offsets;
  };
  // Quicker than video(), which has it too.
  Sound sound(uint32_t number) const;
  std::string peakChunk(uint64_t offset) const;
  // The slices of one of its chunks.
  std::vector<SlicePeaks> peaks(const Sound& sound, size_t chunk) const;
  // The videos with sound tracks that have not been examined.
  std::vector<uint32_t> unheardVideos() const;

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
  struct Lists;
  struct Remote;
  static Index ofStream(const SeekableStream& stream);
  const State& state() const;
  const Lists& lists() const;
  void checkPostings() const;

  // One of these two is null.
  std::shared_ptr<const State> state_;
  std::shared_ptr<Remote> remote_;
  Medium medium_ = Medium::kPicture;
};

// Throws a FileError that names the index and the difference, unless it can be used with `wanted`.
void requireCompatible(const Index& index, const IndexSettings& wanted);

}  // namespace micc
