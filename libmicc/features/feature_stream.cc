#include "libmicc/features/feature_stream.h"

#include <algorithm>
#include <charconv>
#include <climits>
#include <cmath>
#include <cstring>

#include "libmicc/features/feature_proto.h"
#include "libmicc/io/error.h"
#include "libmicc/video/video_records.h"

namespace micc {
namespace {

static_assert(sizeof(Keypoint) == 6 * sizeof(float), "keypoints are stored as they lie in memory");

template <typename Value>
std::vector<Value> unpacked(const std::string& bytes) {
  std::vector<Value> values(bytes.size() / sizeof(Value));
  if (!values.empty()) std::memcpy(static_cast<void*>(values.data()), bytes.data(), asBytes(values).size());
  return values;
}

std::string rangeOf(ByteScale scale) {
  const auto shortest = [](double value) {
    std::array<char, 32> digits;
    return std::string(digits.data(), std::to_chars(digits.begin(), digits.end(), value).ptr);
  };
  return shortest(scale.valueOf(0)) + " to " + shortest(scale.valueOf(UINT8_MAX));
}

// An infinity or NaN in any term makes the sum one too. As a double, the sum cannot overflow.
bool isFinite(const Keypoint& point) {
  return std::isfinite(double{point.x} + point.y + point.a11 + point.a12 + point.a21 + point.a22);
}

FrameFeatures checkedFrame(const proto::FrameFeatures& message, size_t dimension, double previous_time,
                           const RecordReader& source) {
  const size_t count = message.descriptors().size() / dimension;
  const bool has_keypoints = !message.keypoints().empty();
  if (message.descriptors().size() != count * dimension ||
      (has_keypoints && message.keypoints().size() != count * sizeof(Keypoint))) {
    source.fail("corrupt: a frame's keypoints and descriptors do not fit together");
  }
  std::optional<Image> thumbnail = fromProto(message.thumbnail());
  if (!thumbnail || message.width() > INT_MAX || message.height() > INT_MAX ||
      (has_keypoints && (message.width() == 0 || message.height() == 0))) {
    source.fail("corrupt: a picture has an impossible size");
  }
  FrameFeatures frame{
      .time = message.time(),
      .width = static_cast<int>(message.width()),
      .height = static_cast<int>(message.height()),
      .features = {unpacked<Keypoint>(message.keypoints()), unpacked<uint8_t>(message.descriptors())},
      .thumbnail = std::move(*thumbnail)};
  if (!std::isfinite(frame.time) || frame.time < 0 ||
      !std::ranges::all_of(frame.features.keypoints, isFinite)) {
    source.fail("corrupt: a frame holds an impossible number");
  }
  auto glimpses = fromProto(message.glimpses(), previous_time, frame.time);
  if (!glimpses || frame.time < previous_time) source.fail("corrupt: frames are malformed or out of order");
  frame.glimpses = std::move(*glimpses);
  return frame;
}

std::optional<FeatureSettings> featureSettingsOf(const RecordReader& source) {
  return fromProto(source.settings<proto::FeatureSettings>());
}

}  // namespace

struct FeatureWriter::State : VideoRecordWriter<proto::FeatureRecord> {
  using VideoRecordWriter::VideoRecordWriter;
};

FeatureWriter::FeatureWriter(Output& output, const FeatureSettings& settings)
    : state_(std::make_unique<State>(output, proto::KIND_FEATURES, toProto(settings))) {}

FeatureWriter::~FeatureWriter() = default;

void FeatureWriter::beginVideo(const std::string& path) { state_->beginVideo(path); }

void FeatureWriter::write(const FrameFeatures& frame) {
  state_->writeFrame([&](proto::FrameFeatures& message) {
    message.set_time(frame.time);
    message.set_width(frame.width);
    message.set_height(frame.height);
    message.mutable_keypoints()->assign(asBytes(frame.features.keypoints));
    message.mutable_descriptors()->assign(asBytes(frame.features.descriptors));
    if (!frame.thumbnail.pixels.empty()) *message.mutable_thumbnail() = toProto(frame.thumbnail);
    *message.mutable_glimpses() = toProto(frame.glimpses);
  });
}

void FeatureWriter::endVideo(const VideoFacts& facts) { state_->endVideo(facts); }

void FeatureWriter::finish() { state_->finish(); }

struct FeatureReader::State : VideoRecordReader<proto::FeatureRecord, FeatureSettings> {
  using VideoRecordReader::VideoRecordReader;
};

FeatureReader::FeatureReader(const std::string& path)
    : state_(std::make_unique<State>(path, proto::KIND_FEATURES, featureSettingsOf)) {}

FeatureReader::FeatureReader(RecordReader& source)
    : state_(std::make_unique<State>(source, featureSettingsOf)) {}

FeatureReader::~FeatureReader() = default;

const FeatureSettings& FeatureReader::settings() const { return state_->settings(); }

const std::string& FeatureReader::name() const { return state_->source().name(); }

const VideoFacts& FeatureReader::facts() const { return state_->facts(); }

std::optional<std::string> FeatureReader::nextVideo() {
  while (nextFrame()) continue;
  return state_->nextVideo();
}

std::optional<FrameFeatures> FeatureReader::nextFrame() {
  return state_->nextFrame<FrameFeatures>([&](const proto::FrameFeatures& message, double previous_time) {
    return checkedFrame(message, settings().dimension, previous_time, state_->source());
  });
}

std::optional<Extent> FeatureReader::passOverFrame() { return state_->passOverFrame(); }

FrameFeatures FeatureReader::frameAt(Extent extent, int dimension) const {
  proto::FeatureRecord record;
  state_->source().readAt(extent, record);
  if (!record.has_frame()) state_->source().fail("corrupt: a record has two parts");
  return checkedFrame(record.frame(), dimension, State::kBeforeFirstFrame, state_->source());
}

void requireComparable(const std::string& path, const FeatureSettings& found, const FeatureSettings& wanted) {
  const auto require = [&](const std::string& setting, std::string_view is, std::string_view should_be) {
    if (is == should_be) return;
    throw FileError(path, "made with " + setting + " " + std::string(is) + ", but " + std::string(should_be) +
                              " is needed");
  };
  require("detector", nameOf(found.features.detector), nameOf(wanted.features.detector));
  require("descriptor", nameOf(found.features.descriptor), nameOf(wanted.features.descriptor));
  require("dimension", std::to_string(found.dimension), std::to_string(wanted.dimension));
  if (found.scale != wanted.scale)
    require("the range of values", rangeOf(found.scale), rangeOf(wanted.scale));
}

}  // namespace micc
