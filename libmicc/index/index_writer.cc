#include "libmicc/index/index_writer.h"

#include <algorithm>
#include <cmath>

#include <cstring>
#include <set>
#include <utility>
#include "libmicc/features/feature_proto.h"
#include "libmicc/io/error.h"
#include "libmicc/io/records.h"
#include "libmicc/sound/fingerprint_stream.h"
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

// Writes the blocks and pages of one inverted file.
class PostingWriter {
 public:
  PostingWriter(RecordWriter& writer, Medium medium, uint32_t keyframes, proto::WordTable& pages)
      : writer_(writer), medium_(medium), keyframe_bits_(keyframeBits(keyframes)), pages_(pages) {}

  // Returns the number of postings.
  uint64_t write(const std::vector<PostingRun>& runs) {
    const uint32_t words_per_block = uint32_t{1} << (kKeyBits - keyframe_bits_);
    mergeRuns(runs, [&](const Posting& posting) {
      if (waiting_.size() == kPostingsPerBlock ||
          (!waiting_.empty() && posting.word - waiting_.front().word >= words_per_block)) {
        writeBlock();
      }
      waiting_.push_back(posting);
    });
    if (!waiting_.empty()) writeBlock();
    if (page_.has_page()) writePage();
    return postings_;
  }

 private:
  // Sets `field` to the low kSize bytes of valueOf(posting) for each waiting posting.
  template <size_t kSize, typename ValueOf>
  void pack(std::string& field, ValueOf valueOf) const {
    field.resize(waiting_.size() * kSize);
    for (size_t number = 0; number < waiting_.size(); ++number) {
      const uint64_t value = valueOf(waiting_[number]);
      std::memcpy(&field[number * kSize], &value, kSize);
    }
  }

  template <Medium kMedium>
  void fill(proto::PostingBlock& block) const {
    const uint32_t first = waiting_.front().word;
    block.set_first_word(first);
    pack<kKeyBytes>(*block.mutable_keys(),
                    [&](const Posting& p) { return (p.word - first) << keyframe_bits_ | p.keyframe; });
    pack<signatureBytes(kMedium)>(*block.mutable_signatures(), [](const Posting& p) { return p.signature; });
    pack<placeBytes(kMedium)>(*block.mutable_places(), [](const Posting& p) { return p.place.bits(); });
  }

  void writeBlock() {
    if (medium_ == Medium::kPicture) fill<Medium::kPicture>(*block_.mutable_block());
    if (medium_ == Medium::kSound) fill<Medium::kSound>(*block_.mutable_sound_block());
    addTableRow(*page_.mutable_page(), waiting_.back().word, writer_.write(block_));
    postings_ += waiting_.size();
    waiting_.clear();
    if (page_.page().offsets_size() == kBlocksPerPage) writePage();
  }

  void writePage() {
    addTableRow(pages_, *page_.page().last_words().rbegin(), writer_.write(page_));
    page_.Clear();
  }

  RecordWriter& writer_;
  Medium medium_;
  int keyframe_bits_;
  proto::WordTable& pages_;
  uint64_t postings_ = 0;
  std::vector<Posting> waiting_;
  proto::IndexRecord block_;
  proto::IndexRecord page_;
};

}  // namespace

class IndexWriter::State {
 public:
  State(Output& output, const IndexSettings& settings)
      : name_(output.name()),
        writer_(output, proto::KIND_INDEX, toProto(settings.features), settings.vocabulary) {}

  uint32_t addVideo(const VideoEntry& entry, size_t chunks,
                    const std::function<std::string(size_t)>& chunkAt) {
    requireRoom(keyframes_, entry.keyframe_times.size(), "keyframes");
    if (entry.facts.audio_tracks > 0) unheard_.insert(unheard_.end(), directory().video_offsets_size());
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

  uint32_t addSound(uint32_t video, const SoundOutline& outline,
                    const std::function<std::string(size_t)>& chunkAt) {
    requireRoom(slices_, outline.slices(), "slices of sound");
    const bool has_tracks = unheard_.erase(video) > 0;
    if (!has_tracks && outline.passages.empty()) return slices_;
    proto::IndexRecord record;
    proto::IndexRecord peaks;
    for (size_t chunk = 0, chunks = outline.chunks(); chunk < chunks; ++chunk) {
      peaks.set_peaks(chunkAt(chunk));
      record.mutable_sound()->add_chunk_offsets(writer_.write(peaks));
    }
    record.mutable_sound()->set_video(video);
    *record.mutable_sound()->mutable_outline() = toProto(outline);
    directory().mutable_sound_offsets()->Resize(directory().video_offsets_size(), 0);
    directory().mutable_slice_counts()->Resize(directory().video_offsets_size(), 0);
    directory().set_sound_offsets(static_cast<int>(video), writer_.write(record));
    directory().set_slice_counts(static_cast<int>(video), outline.slices());
    return std::exchange(slices_, slices_ + outline.slices());
  }

  void finish(const std::vector<PostingRun>& runs, const std::vector<PostingRun>& sound_runs) {
    proto::Directory& all = directory();
    all.set_postings(PostingWriter(writer_, Medium::kPicture, keyframes_, *all.mutable_pages()).write(runs));
    all.set_sound_postings(
        PostingWriter(writer_, Medium::kSound, slices_, *all.mutable_sound_pages()).write(sound_runs));
    all.mutable_unheard()->Assign(unheard_.begin(), unheard_.end());
    all.set_lists_unheard(true);
    writer_.finish(writer_.write(directory_));
  }

 private:
  proto::Directory& directory() { return *directory_.mutable_directory(); }

  void requireRoom(uint32_t used, size_t more, const std::string& what) const {
    if (more <= kMaxKeyframes - used) return;
    throw FileError(name_, "an index holds at most " + std::to_string(kMaxKeyframes) + " " + what +
                               "; make several, and search them together");
  }

  std::string name_;
  RecordWriter writer_;
  uint32_t keyframes_ = 0;
  uint32_t slices_ = 0;
  std::set<uint32_t> unheard_;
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

uint32_t IndexWriter::addSound(uint32_t video, const SoundOutline& outline,
                               const std::function<std::string(size_t)>& chunkAt) {
  return state_->addSound(video, outline, chunkAt);
}

void IndexWriter::finish(const std::vector<PostingRun>& runs, const std::vector<PostingRun>& sound_runs) {
  state_->finish(runs, sound_runs);
}

}  // namespace micc
