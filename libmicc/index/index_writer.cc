#include "libmicc/index/index_writer.h"

#include <algorithm>
#include <cmath>

#include "libmicc/features/feature_proto.h"
#include "libmicc/io/error.h"
#include "libmicc/io/records.h"
#include "libmicc/video/video_proto.h"
#include "proto/index.pb.h"

namespace micc {
namespace {

void addTimeSteps(const std::vector<double>& times, google::protobuf::RepeatedField<uint32_t>& steps) {
  uint32_t previous = 0;
  for (const double time : times) {
    const auto milliseconds =
        static_cast<uint32_t>(std::clamp<double>(std::round(time * 1000), previous, UINT32_MAX));
    steps.Add(milliseconds - previous);
    previous = milliseconds;
  }
}

void addTableRow(proto::WordTable& table, uint32_t last_word, uint64_t offset) {
  table.add_last_words(last_word);
  table.add_offsets(offset);
}

}  // namespace

class IndexWriter::State {
 public:
  State(Output& output, const IndexSettings& settings)
      : name_(output.name()),
        writer_(output, proto::KIND_INDEX, toProto(settings.features), settings.vocabulary) {}

  uint32_t addVideo(const VideoEntry& entry, size_t chunks,
                    const std::function<std::string(size_t)>& chunkAt) {
    if (entry.keyframe_times.size() > kMaxKeyframes - keyframes_) {
      throw FileError(name_, "an index holds at most " + std::to_string(kMaxKeyframes) +
                                 " keyframes; make several, and search them together");
    }
    proto::IndexRecord record;
    proto::Video& video = *record.mutable_video();
    for (size_t chunk = 0; chunk < chunks; ++chunk) {
      proto::IndexRecord thumbnails;
      thumbnails.set_thumbnails(chunkAt(chunk));
      video.add_chunk_offsets(writer_.write(thumbnails));
    }
    video.set_path(entry.path);
    *video.mutable_facts() = toProto(entry.facts);
    addTimeSteps(entry.keyframe_times, *video.mutable_keyframe_steps());
    addTimeSteps(entry.thumbnail_times, *video.mutable_thumbnail_steps());
    for (size_t number = 0; number < entry.blank.size(); ++number) {
      if (entry.blank[number]) video.add_blank(number);
    }
    directory().add_video_offsets(writer_.write(record));
    directory().add_keyframe_counts(entry.keyframe_times.size());
    return std::exchange(keyframes_, keyframes_ + entry.keyframe_times.size());
  }

  uint32_t copyVideo(const Index& index, uint32_t number, bool without_path) {
    Index::Video video = index.video(number);
    if (without_path) video.entry.path.clear();
    return addVideo(video.entry, video.chunk_offsets.size(),
                    [&](size_t chunk) { return index.thumbnailChunk(video.chunk_offsets[chunk]); });
  }

  void finish(const std::vector<PostingRun>& runs) {
    const uint32_t words_per_block = uint32_t{1} << (kKeyBits - keyframeBits(keyframes_));
    mergeRuns(runs, [&](const Posting& posting) {
      if (waiting_.size() == kPostingsPerBlock ||
          (!waiting_.empty() && posting.word - waiting_.front().word >= words_per_block)) {
        writeBlock();
      }
      waiting_.push_back(posting);
    });
    if (!waiting_.empty()) writeBlock();
    if (page_.has_page()) writePage();
    directory().set_postings(postings_);
    writer_.finish(writer_.write(directory_));
  }

 private:
  proto::Directory& directory() { return *directory_.mutable_directory(); }

  // Sets `field` to the low `size` bytes of valueOf(posting) for each waiting posting.
  template <typename ValueOf>
  void pack(std::string& field, size_t size, ValueOf valueOf) const {
    field.resize(waiting_.size() * size);
    for (size_t number = 0; number < waiting_.size(); ++number) {
      const uint64_t value = valueOf(waiting_[number]);
      std::memcpy(&field[number * size], &value, size);
    }
  }

  void writeBlock() {
    proto::PostingBlock& block = *block_.mutable_block();
    const uint32_t first = waiting_.front().word;
    const int bits = keyframeBits(keyframes_);
    block.set_first_word(first);
    pack(*block.mutable_keys(), kKeyBytes,
         [&](const Posting& p) { return (p.word - first) << bits | p.keyframe; });
    pack(*block.mutable_signatures(), sizeof(uint64_t), [](const Posting& p) { return p.signature; });
    pack(*block.mutable_places(), kPlaceBytes, [](const Posting& p) { return p.place.bits(); });
    addTableRow(*page_.mutable_page(), waiting_.back().word, writer_.write(block_));
    postings_ += waiting_.size();
    waiting_.clear();
    if (page_.page().offsets_size() == kBlocksPerPage) writePage();
  }

  void writePage() {
    addTableRow(*directory().mutable_pages(), *page_.page().last_words().rbegin(), writer_.write(page_));
    page_.Clear();
  }

  std::string name_;
  RecordWriter writer_;
  uint32_t keyframes_ = 0;
  uint64_t postings_ = 0;
  std::vector<Posting> waiting_;
  proto::IndexRecord block_;
  proto::IndexRecord page_;
  proto::IndexRecord directory_;
};

IndexWriter::IndexWriter(Output& output, const IndexSettings& settings)
    : state_(std::make_unique<State>(output, settings)) {}

IndexWriter::~IndexWriter() = default;

uint32_t IndexWriter::addVideo(const VideoEntry& entry, const Spool& thumbnail_chunks) {
  return state_->addVideo(entry, thumbnail_chunks.size(),
                          [&](size_t chunk) { return thumbnail_chunks.at(chunk); });
}

uint32_t IndexWriter::copyVideo(const Index& index, uint32_t number, bool without_path) {
  return state_->copyVideo(index, number, without_path);
}

void IndexWriter::finish(const std::vector<PostingRun>& runs) { state_->finish(runs); }

}  // namespace micc
