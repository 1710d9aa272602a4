// Reading an index's postings: the lists of some words, or all of them.
#pragma once

#include <cstring>
#include <string_view>

#include "libmicc/index/index.h"

namespace micc {

// Consecutive postings of one block.
class PostingSlice {
 public:
  size_t size() const { return size_; }
  uint32_t word(size_t number) const { return first_word_ + (key(number) >> keyframe_bits_); }
  uint32_t keyframe(size_t number) const {
    // Even a file whose checksums were made to fit cannot lead outside the keyframes.
    return std::min(key(number) & ((uint32_t{1} << keyframe_bits_) - 1), last_keyframe_);
  }
  // Only of sound: the frame, counted through the slices of the whole index.
  uint32_t frame(size_t number) const {
    return keyframe(number) * kSliceFrames + static_cast<uint8_t>(places_[number]) % kSliceFrames;
  }
  void appendFrames(std::vector<uint32_t>& frames) const {
    const size_t before = frames.size();
    frames.resize(before + size_);
    const PostingSlice own = *this;  // which the frames cannot alias
    for (size_t number = 0; number < own.size_; ++number) frames[before + number] = own.frame(number);
  }
  // These three only of pictures.
  Place place(size_t number) const { return Place(load24(places_ + number * placeBytes(Medium::kPicture))); }
  const char* packedSignatures(size_t first) const { return signatures_ + first * sizeof(uint64_t); }
  uint64_t signature(size_t number) const {
    uint64_t value;
    std::memcpy(&value, packedSignatures(number), sizeof value);
    return value;
  }

  PostingSlice ofWord(uint32_t wanted) const;

  // Sets `blocks` to those in `extent`. They lie in `buffer`.
  static void readBlocks(const Index& index, Extent extent, std::string& buffer,
                         std::vector<PostingSlice>& blocks);

 private:
  // Reads a byte too many, which a record's checksum makes safe.
  static uint32_t load24(const char* bytes) {
    uint32_t value;
    std::memcpy(&value, bytes, sizeof value);
    return value & 0xffffff;
  }
  uint32_t key(size_t number) const { return load24(keys_ + number * kKeyBytes); }
  size_t countBelow(uint64_t limit) const;

  const char* keys_ = nullptr;
  const char* signatures_ = nullptr;
  const char* places_ = nullptr;
  size_t size_ = 0;
  uint32_t first_word_ = 0;
  uint32_t last_keyframe_ = 0;
  int keyframe_bits_ = 0;
  Medium medium_ = Medium::kPicture;
};

// Where the postings of one word are.
struct ListPlace {
  Extent blocks;     // which may hold other words too
  size_t least = 0;  // it has at least this many
};

// A place for each of `words`, which rise. Reads only tables.
std::vector<ListPlace> locateLists(const Index& index, std::span<const uint32_t> words);

// Reads the lists of some words. Blocks that lie together are read together.
class ListReader {
 public:
  // `places` are from locateLists(), and empty where a list is not wanted. The disk starts on them at once.
  ListReader(Index index, std::vector<ListPlace> places);

  // Appends the postings of `word`, whose place is number `number`, to `slices`. They last until the next
  // call. Each wanted list must be read, in order.
  void read(size_t number, uint32_t word, std::vector<PostingSlice>& slices);

 private:
  Index index_;
  std::vector<ListPlace> places_;
  std::vector<Extent> reads_;
  size_t next_read_ = 0;
  std::string buffer_;
  std::vector<PostingSlice> blocks_;  // in the buffer
  size_t next_block_ = 0;
};

// Every posting of `index`, with keyframes numbered from `first_keyframe`.
PostingRun allPostings(const Index& index, uint32_t first_keyframe = 0);

}  // namespace micc
