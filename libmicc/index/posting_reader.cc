#include "libmicc/index/posting_reader.h"

#include <google/protobuf/io/coded_stream.h>

#include <algorithm>

#include "libmicc/io/records.h"
#include "proto/index.pb.h"

namespace micc {
namespace {

// A read this long costs little more than its bytes, and stays in the second-level cache. A merge has one
// under way for each index.
constexpr size_t kBytesPerRead = 32 << 10;

// The first row of `table`, from `row` on, that reaches `word`.
size_t rowReaching(const WordTable& table, size_t row, uint32_t word) {
  return std::lower_bound(table.last_words.begin() + row, table.last_words.end(), word) -
         table.last_words.begin();
}

uint64_t endOf(Extent extent) { return extent.position + extent.size; }

}  // namespace

size_t PostingSlice::countBelow(uint64_t limit) const {
  if (word(0) >= limit) return 0;
  if (word(size_ - 1) < limit) return size_;
  size_t low = 0;
  for (size_t count = size_; count > 0;) {
    const size_t half = count / 2;
    const bool below = word(low + half) < limit;
    low = below ? low + count - half : low;
    count = half;
  }
  return low;
}

PostingSlice PostingSlice::ofWord(uint32_t wanted) const {
  const size_t begin = countBelow(wanted);
  PostingSlice slice = *this;
  slice.keys_ += begin * kKeyBytes;
  slice.signatures_ += begin * signatureBytes(medium_);
  slice.places_ += begin * placeBytes(medium_);
  slice.size_ = std::max(begin, countBelow(uint64_t{wanted} + 1)) - begin;
  return slice;
}

// The generated parser would copy the arrays.
void PostingSlice::readBlocks(const Index& index, Extent extent, std::string& buffer,
                              std::vector<PostingSlice>& blocks) {
  using Block = proto::PostingBlock;
  constexpr uint32_t kVarint = 0;
  constexpr uint32_t kBytes = 2;
  const Medium medium = index.medium();
  const bool pictures = medium == Medium::kPicture;
  const uint32_t block_field =
      pictures ? proto::IndexRecord::kBlockFieldNumber : proto::IndexRecord::kSoundBlockFieldNumber;
  blocks.clear();
  for (std::string_view records = index.stream().readRecords(extent, buffer); !records.empty();) {
    const std::string_view payload = index.stream().takePayload(records);
    google::protobuf::io::CodedInputStream input(reinterpret_cast<const uint8_t*>(payload.data()),
                                                 static_cast<int>(payload.size()));
    const auto expect = [&](uint32_t field, uint32_t type, uint32_t& value) {
      return input.ExpectTag(field << 3 | type) && input.ReadVarint32(&value);
    };
    const auto array = [&](uint32_t field) {
      uint32_t size = 0;
      if (!expect(field, kBytes, size) || !input.Skip(static_cast<int>(size)))
        index.corrupt("a block of postings");
      return payload.substr(input.CurrentPosition() - size, size);
    };
    uint32_t length = 0;
    if (expect(proto::IndexRecord::kPageFieldNumber, kBytes, length)) continue;
    if (!expect(block_field, kBytes, length)) index.corrupt("a block of postings");
    PostingSlice& slice = blocks.emplace_back();
    expect(Block::kFirstWordFieldNumber, kVarint, slice.first_word_);  // absent if 0
    const std::string_view keys = array(Block::kKeysFieldNumber);
    const std::string_view signatures = pictures ? array(Block::kSignaturesFieldNumber) : keys.substr(0, 0);
    const std::string_view places = array(Block::kPlacesFieldNumber);
    slice.size_ = keys.size() / kKeyBytes;
    if (slice.size_ == 0 || signatures.size() != slice.size_ * signatureBytes(medium) ||
        places.size() != slice.size_ * placeBytes(medium) || index.keyframeCount() == 0) {
      index.corrupt("a block of postings");
    }
    slice.medium_ = medium;
    slice.keys_ = keys.data();
    slice.signatures_ = signatures.data();
    slice.places_ = places.data();
    slice.last_keyframe_ = index.keyframeCount() - 1;
    slice.keyframe_bits_ = keyframeBits(index.keyframeCount());
  }
}

// A list lies in the blocks that end with its word, and perhaps the next. All of the former but the first and
// the last are full.
std::vector<ListPlace> locateLists(const Index& index, std::span<const uint32_t> words) {
  const WordTable& pages = index.pages();
  for (size_t row = 0, next = 0; const uint32_t word : words) {
    row = rowReaching(pages, row, word);
    if (row == next - 1 || row == pages.offsets.size()) continue;
    index.stream().prefetch({pages.offsets[row], kLongestPageBytes});
    next = row + 1;
  }

  std::vector<ListPlace> places(words.size());
  WordTable page;
  size_t next_page = 0;
  size_t block = 0;
  const auto loadPage = [&](uint32_t word) {
    next_page = rowReaching(pages, next_page, word);
    if (next_page == pages.offsets.size()) return false;
    page = index.page(next_page++);
    block = 0;
    return true;
  };
  for (size_t number = 0; number < words.size(); ++number) {
    const uint32_t word = words[number];
    Extent& extent = places[number].blocks;
    size_t ending = 0;
    do {
      for (block = rowReaching(page, block, word); block < page.last_words.size(); ++block, ++ending) {
        if (extent.size == 0) extent.position = page.offsets[block];
        extent.size = page.offsets[block + 1] - extent.position;
        if (page.last_words[block] != word) break;
      }
    } while (block == page.last_words.size() && loadPage(word));
    places[number].least = ending > 2 ? (ending - 2) * kPostingsPerBlock + 2 : ending;
  }
  return places;
}

ListReader::ListReader(Index index, std::vector<ListPlace> places)
    : index_(std::move(index)), places_(std::move(places)) {
  for (const auto& [blocks, least] : places_) {
    if (blocks.size == 0 || (!reads_.empty() && endOf(blocks) <= endOf(reads_.back()))) continue;
    const bool joins =
        !reads_.empty() && blocks.position <= endOf(reads_.back()) && reads_.back().size < kBytesPerRead;
    if (!joins) reads_.push_back(blocks);
    reads_.back().size = endOf(blocks) - reads_.back().position;
  }
  for (const Extent extent : reads_) index_.stream().prefetch(extent);
}

void ListReader::read(size_t number, uint32_t word, std::vector<PostingSlice>& slices) {
  const Extent extent = places_[number].blocks;
  if (extent.size == 0) return;
  if (next_read_ == 0 || endOf(extent) > endOf(reads_[next_read_ - 1])) {
    PostingSlice::readBlocks(index_, reads_.at(next_read_++), buffer_, blocks_);
    next_block_ = 0;
  }
  for (; next_block_ < blocks_.size(); ++next_block_) {
    const PostingSlice& block = blocks_[next_block_];
    if (const PostingSlice slice = block.ofWord(word); slice.size() > 0) slices.push_back(slice);
    if (block.word(block.size() - 1) > word) break;
  }
}

namespace {

class PostingScanner {
 public:
  PostingScanner(Index index, uint32_t first_keyframe)
      : index_(std::move(index)), first_keyframe_(first_keyframe) {}

  std::span<const Posting> next() {
    while (next_block_ == blocks_.size()) {
      if (!readBlocks()) return {};
    }
    const PostingSlice& block = blocks_[next_block_++];
    batch_.resize(block.size());
    const bool pictures = index_.medium() == Medium::kPicture;
    for (size_t at = 0; at < block.size(); ++at) {
      batch_[at] = {pictures ? block.signature(at) : 0, block.word(at), first_keyframe_ + block.keyframe(at),
                    pictures ? block.place(at) : Place(block.frame(at) % kSliceFrames)};
    }
    return batch_;
  }

 private:
  bool readBlocks() {
    while (row_ == page_.last_words.size()) {
      if (next_page_ == index_.pages().offsets.size()) return false;
      page_ = index_.page(next_page_++);
      row_ = 0;
    }
    const uint64_t begin = page_.offsets[row_];
    while (row_ < page_.last_words.size() && page_.offsets[row_] - begin < kBytesPerRead) ++row_;
    PostingSlice::readBlocks(index_, {begin, page_.offsets[row_] - begin}, buffer_, blocks_);
    next_block_ = 0;
    return true;
  }

  Index index_;
  uint32_t first_keyframe_;
  size_t next_page_ = 0;
  WordTable page_;
  size_t row_ = 0;
  std::string buffer_;
  std::vector<PostingSlice> blocks_;
  size_t next_block_ = 0;
  std::vector<Posting> batch_;
};

}  // namespace

PostingRun allPostings(const Index& index, uint32_t first_keyframe) {
  return [scanner = std::make_shared<PostingScanner>(index, first_keyframe)] { return scanner->next(); };
}

}  // namespace micc
