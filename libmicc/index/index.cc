#include "libmicc/index/index.h"

#include <algorithm>

#include <array>
#include <atomic>
#include <mutex>
#include <optional>
#include "libmicc/features/feature_proto.h"
#include "libmicc/index/posting_reader.h"
#include "libmicc/index/shard.h"
#include "libmicc/index/thumbnails.h"
#include "libmicc/io/error.h"
#include "libmicc/io/records.h"
#include "libmicc/sound/fingerprint_stream.h"
#include "libmicc/video/video_proto.h"
#include "proto/index.pb.h"

namespace micc {
namespace {

proto::IndexRecord readPart(const SeekableStream& stream, uint64_t offset,
                            proto::IndexRecord::PartCase part) {
  proto::IndexRecord record;
  stream.read(offset, record);
  if (record.part_case() != part) stream.fail("corrupt: a record is out of place");
  return record;
}

WordTable readTable(const SeekableStream& stream, const proto::WordTable& message) {
  if (message.last_words_size() != message.offsets_size())
    stream.fail("corrupt: a table of words is malformed");
  return {{message.last_words().begin(), message.last_words().end()},
          {message.offsets().begin(), message.offsets().end()}};
}

}  // namespace

// One inverted file.
struct Index::Lists {
  std::vector<uint32_t> first_keyframes = {0};  // and the count of all
  WordTable pages;
  uint64_t postings = 0;

  Lists() = default;
  Lists(const SeekableStream& stream, const google::protobuf::RepeatedField<uint32_t>& counts,
        const proto::WordTable& table, uint64_t all)
      : pages(readTable(stream, table)), postings(all) {
    for (const uint32_t count : counts) {
      if (count > kMaxKeyframes - first_keyframes.back()) stream.fail("corrupt: too many keyframes");
      first_keyframes.push_back(first_keyframes.back() + count);
    }
  }
};

struct Index::State {
  SeekableStream stream;
  IndexSettings settings;
  std::vector<uint64_t> video_offsets;
  std::vector<uint64_t> sound_offsets;  // may be empty
  std::optional<std::vector<uint32_t>> unheard;
  Lists pictures;
  Lists sound;
};

struct Index::Remote {
  explicit Remote(Shard wanted) : shard(std::move(wanted)) {}

  const State& open() {
    if (is_open.load(std::memory_order_acquire)) return *state;
    const std::lock_guard lock(mutex);
    if (!state)
      state = asExpected(SeekableStream::open(openOnNodes(shard.file), proto::KIND_INDEX), shard).state_;
    is_open.store(true, std::memory_order_release);
    return *state;
  }

  static Index asExpected(const std::vector<SeekableStream>& streams, const Shard& expected) {
    if (expected.stream < streams.size()) {
      Index index = ofStream(streams[expected.stream]);
      if (index.videoCount() == expected.videos && index.settings() == expected.settings) return index;
    }
    throw FileError(expected.file.name, "not the index that was expected");
  }

  const Shard shard;
  std::atomic<bool> is_open = false;
  std::mutex mutex;
  std::shared_ptr<const State> state;
};

std::vector<Index> Index::open(const std::string& path) {
  std::vector<Index> indexes;
  for (const SeekableStream& stream : SeekableStream::open(path, proto::KIND_INDEX))
    indexes.push_back(ofStream(stream));
  return indexes;
}

Index Index::open(const Shard& shard) {
  if (const std::optional<std::string> path = copyHere(shard.file))
    return Remote::asExpected(SeekableStream::open(*path, proto::KIND_INDEX), shard);
  Index index;
  index.remote_ = std::make_shared<Remote>(shard);
  return index;
}

const Shard* Index::remote() const { return remote_ ? &remote_->shard : nullptr; }
const Index::State& Index::state() const { return state_ ? *state_ : remote_->open(); }

Index Index::ofStream(const SeekableStream& stream) {
  auto state = std::make_shared<State>();
  state->stream = stream;
  proto::FeatureSettings settings;
  const auto features =
      settings.ParseFromString(stream.header().settings()) ? fromProto(settings) : std::nullopt;
  if (!features) stream.fail("corrupt: unreadable settings");
  state->settings = {*features, stream.header().vocabulary()};

  const proto::IndexRecord record = readPart(stream, stream.entry(), proto::IndexRecord::kDirectory);
  const proto::Directory& directory = record.directory();
  state->video_offsets.assign(directory.video_offsets().begin(), directory.video_offsets().end());
  state->sound_offsets.assign(directory.sound_offsets().begin(), directory.sound_offsets().end());
  if (directory.lists_unheard())
    state->unheard.emplace(directory.unheard().begin(), directory.unheard().end());
  state->pictures = {stream, directory.keyframe_counts(), directory.pages(), directory.postings()};
  state->sound = {stream, directory.slice_counts(), directory.sound_pages(), directory.sound_postings()};
  const int videos = directory.video_offsets_size();
  const int sounds = directory.sound_offsets_size();
  if (directory.keyframe_counts_size() != videos || directory.slice_counts_size() != sounds ||
      (sounds != 0 && sounds != videos))
    stream.fail("corrupt: a bad directory");
  state->sound.first_keyframes.resize(videos + 1);
  Index index;
  index.state_ = std::move(state);
  return index;
}

const Index::Lists& Index::lists() const {
  return medium_ == Medium::kPicture ? state().pictures : state().sound;
}

Index Index::ofSound() const {
  Index other = *this;
  other.medium_ = Medium::kSound;
  return other;
}

const std::string& Index::name() const { return remote_ ? remote_->shard.file.name : state_->stream.name(); }
const IndexSettings& Index::settings() const { return remote_ ? remote_->shard.settings : state_->settings; }
uint32_t Index::videoCount() const { return remote_ ? remote_->shard.videos : state_->video_offsets.size(); }
uint32_t Index::keyframeCount() const { return lists().first_keyframes.back(); }
uint64_t Index::postingCount() const { return lists().postings; }
uint32_t Index::firstKeyframe(uint32_t video) const { return lists().first_keyframes.at(video); }

uint32_t Index::videoOf(uint32_t keyframe) const {
  const std::vector<uint32_t>& firsts = lists().first_keyframes;
  return std::upper_bound(firsts.begin(), firsts.end(), keyframe) - firsts.begin() - 1;
}

Index::Video Index::video(uint32_t number) const {
  const proto::IndexRecord record =
      readPart(state().stream, state().video_offsets.at(number), proto::IndexRecord::kVideo);
  const proto::Video& message = record.video();
  Video video{{message.path(), fromProto(message.facts()), timesFromSteps(message.keyframe_steps()),
               timesFromSteps(message.thumbnail_steps()), std::vector<bool>(message.thumbnail_steps_size())},
              {message.chunk_offsets().begin(), message.chunk_offsets().end()}};
  const size_t thumbnails = video.entry.blank.size();
  const std::vector<uint32_t>& firsts = state().pictures.first_keyframes;
  if (video.entry.keyframe_times.size() != firsts[number + 1] - firsts[number] ||
      video.entry.keyframe_times.size() > thumbnails ||
      video.chunk_offsets.size() != (thumbnails + kThumbnailsPerChunk - 1) / kThumbnailsPerChunk) {
    corrupt("a video's record");
  }
  for (const uint32_t blank : message.blank()) {
    if (blank >= thumbnails) corrupt("a video's record");
    video.entry.blank[blank] = true;
  }
  Sound heard = sound(number);
  video.entry.sound = std::move(heard.outline);
  video.peak_offsets = std::move(heard.chunk_offsets);
  return video;
}

void Index::prefetchVideo(uint32_t number) const {
  constexpr size_t kUsualRecordBytes = 512;
  if (!remote_) return;
  stream().prefetch({state().video_offsets.at(number), kUsualRecordBytes});
  if (!state().sound_offsets.empty()) stream().prefetch({state().sound_offsets[number], kUsualRecordBytes});
}

Index::Sound Index::sound(uint32_t number) const {
  if (state().sound_offsets.empty() || state().sound_offsets.at(number) == 0) return {};
  const proto::IndexRecord record =
      readPart(stream(), state().sound_offsets[number], proto::IndexRecord::kSound);
  const auto& offsets = record.sound().chunk_offsets();
  std::optional<SoundOutline> outline = fromProto(record.sound().outline());
  const std::vector<uint32_t>& firsts = state().sound.first_keyframes;
  if (!outline || outline->slices() != firsts[number + 1] - firsts[number] ||
      outline->chunks() != static_cast<size_t>(offsets.size()))
    corrupt("a record of sound");
  return {std::move(*outline), {offsets.begin(), offsets.end()}};
}

std::string Index::peakChunk(uint64_t offset) const {
  return std::move(*readPart(stream(), offset, proto::IndexRecord::kPeaks).mutable_peaks());
}

std::vector<SlicePeaks> Index::peaks(const Sound& sound, size_t chunk) const {
  auto slices = decodePeaks(peakChunk(sound.chunk_offsets.at(chunk)));
  if (!slices) corrupt("a chunk of peaks");
  return std::move(*slices);
}

std::vector<uint32_t> Index::unheardVideos() const {
  if (state().unheard) return *state().unheard;
  std::vector<uint32_t> numbers;
  for (uint32_t number = 0; number < videoCount(); ++number) {
    if (video(number).entry.facts.audio_tracks > 0) numbers.push_back(number);
  }
  return numbers;
}

std::string Index::thumbnailChunk(uint64_t offset) const {
  return std::move(*readPart(state().stream, offset, proto::IndexRecord::kThumbnails).mutable_thumbnails());
}

std::vector<Image> Index::thumbnails(const Video& video, size_t chunk) const {
  auto images = decodeThumbnails(thumbnailChunk(video.chunk_offsets.at(chunk)));
  const size_t left = video.entry.thumbnail_times.size() - chunk * kThumbnailsPerChunk;
  if (!images || images->size() != std::min(left, kThumbnailsPerChunk)) corrupt("a chunk of thumbnails");
  return std::move(*images);
}

void Index::check() const {
  for (uint32_t number = 0; number < videoCount(); ++number) {
    const Video stored = video(number);
    for (const uint64_t offset : stored.chunk_offsets) thumbnailChunk(offset);
    for (const uint64_t offset : stored.peak_offsets) peakChunk(offset);
  }
  checkPostings();
  ofSound().checkPostings();
}

void Index::checkPostings() const {
  uint64_t postings = 0;
  const PostingRun run = allPostings(*this);
  for (auto batch = run(); !batch.empty(); batch = run()) postings += batch.size();
  if (postings != postingCount()) corrupt("the count of postings");
}

const WordTable& Index::pages() const { return lists().pages; }

WordTable Index::page(size_t number) const {
  const uint64_t offset = pages().offsets.at(number);
  WordTable page = readTable(stream(), readPart(stream(), offset, proto::IndexRecord::kPage).page());
  page.offsets.push_back(offset);
  if (!std::ranges::is_sorted(page.offsets)) corrupt("a table of words");
  return page;
}

const SeekableStream& Index::stream() const { return state().stream; }

void Index::corrupt(const std::string& what) const {
  state().stream.fail("corrupt: " + what + " is malformed");
}

void requireCompatible(const Index& index, const IndexSettings& wanted) {
  if (index.settings().vocabulary != wanted.vocabulary)
    throw FileError(index.name(), "made with another vocabulary");
  requireComparable(index.name(), index.settings().features, wanted.features);
}

}  // namespace micc
