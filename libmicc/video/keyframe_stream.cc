#include "libmicc/video/keyframe_stream.h"

#include <cmath>

#include "libmicc/video/video_records.h"

namespace micc {
namespace {

std::optional<KeyframeOptions> keyframeOptionsOf(const RecordReader& source) {
  const KeyframeOptions options = fromProto(source.settings<proto::KeyframeOptions>());
  if (!std::isfinite(options.interval) || options.interval <= 0 || options.area < 0) return std::nullopt;
  return options;
}

Keyframe checkedKeyframe(const proto::Keyframe& message, double previous_time, const RecordReader& source) {
  const double time = message.time();
  if (!std::isfinite(time) || time < 0 || time <= previous_time) {
    source.fail("corrupt: keyframes are out of order");
  }
  std::optional<Image> picture = fromProto(message.picture());
  if (!picture || picture->pixels.empty()) source.fail("corrupt: a picture does not fit its size");
  auto glimpses = fromProto(message.glimpses(), previous_time, time);
  if (!glimpses) source.fail("corrupt: a glimpse is malformed or out of order");
  return {time, std::move(*picture), std::move(*glimpses)};
}

}  // namespace

struct KeyframeStreamWriter::State : VideoRecordWriter<proto::KeyframeRecord> {
  using VideoRecordWriter::VideoRecordWriter;
};

KeyframeStreamWriter::KeyframeStreamWriter(Output& output, const KeyframeOptions& options)
    : state_(std::make_unique<State>(output, proto::KIND_KEYFRAMES, toProto(options))) {}

KeyframeStreamWriter::~KeyframeStreamWriter() = default;

void KeyframeStreamWriter::beginVideo(const std::string& path) { state_->beginVideo(path); }

void KeyframeStreamWriter::write(const Keyframe& frame) {
  state_->writeFrame([&](proto::Keyframe& message) {
    message.set_time(frame.time);
    *message.mutable_picture() = toProto(frame.picture);
    *message.mutable_glimpses() = toProto(frame.glimpses);
  });
}

void KeyframeStreamWriter::endVideo(const VideoFacts& facts) { state_->endVideo(facts); }

void KeyframeStreamWriter::finish() { state_->finish(); }

struct KeyframeStreamReader::State : VideoRecordReader<proto::KeyframeRecord, KeyframeOptions> {
  using VideoRecordReader::VideoRecordReader;
};

KeyframeStreamReader::KeyframeStreamReader(const std::string& path)
    : state_(std::make_unique<State>(path, proto::KIND_KEYFRAMES, keyframeOptionsOf)) {}

KeyframeStreamReader::KeyframeStreamReader(RecordReader& source)
    : state_(std::make_unique<State>(source, keyframeOptionsOf)) {}

KeyframeStreamReader::~KeyframeStreamReader() = default;

const KeyframeOptions& KeyframeStreamReader::options() const { return state_->settings(); }

const std::string& KeyframeStreamReader::name() const { return state_->source().name(); }

const VideoFacts& KeyframeStreamReader::facts() const { return state_->facts(); }

std::optional<std::string> KeyframeStreamReader::nextVideo() {
  while (nextFrame()) continue;
  return state_->nextVideo();
}

std::optional<Keyframe> KeyframeStreamReader::nextFrame() {
  return state_->nextFrame<Keyframe>([&](const proto::Keyframe& message, double previous_time) {
    return checkedKeyframe(message, previous_time, state_->source());
  });
}

}  // namespace micc
