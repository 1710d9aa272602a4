// What keyframes files and features files have in common: each video is a record with its path, a record
// for each frame, and a record with its facts. `Format` is KeyframeFormat or FeatureFormat.
#pragma once

#include <cmath>
#include <optional>
#include <string>
#include <utility>

#include "libmicc/io/records.h"
#include "libmicc/video/video_proto.h"

namespace micc {

template <typename Format>
class VideoRecordWriter {
 public:
  VideoRecordWriter(Output& output, const typename Format::Settings& settings)
      : records_(output, Format::kKind, toProto(settings)) {}

  void beginVideo(const std::string& path) {
    record_.set_path(path);
    records_.write(record_);
  }

  void write(const typename Format::Frame& frame) {
    record_.mutable_frame()->Clear();
    Format::pack(frame, *record_.mutable_frame());
    records_.write(record_);
  }

  void endVideo(const VideoFacts& facts) {
    *record_.mutable_facts() = toProto(facts);
    records_.write(record_);
  }

  void finish() { records_.finish(); }

 private:
  RecordWriter records_;
  typename Format::Record record_;
};

//   while (auto path = reader.nextVideo()) {
//     while (auto frame = reader.nextFrame()) ...
//     reader.facts() ...
//   }
template <typename Format>
class VideoRecordReader {
 public:
  using Frame = typename Format::Frame;
  using Settings = typename Format::Settings;

  // Reads one file or pipe, through all its concatenated streams.
  explicit VideoRecordReader(const std::string& path) : VideoRecordReader(Input(path)) {}
  explicit VideoRecordReader(Input input)
      : own_(std::in_place, std::move(input), Format::kKind), records_(*own_) {
    readSettings();
  }
  // Reads only the stream that `source` is at the start of, which must be of this kind.
  explicit VideoRecordReader(RecordReader& source) : records_(source) { readSettings(); }
  VideoRecordReader(const VideoRecordReader&) = delete;
  VideoRecordReader& operator=(const VideoRecordReader&) = delete;

  const std::string& name() const { return records_.name(); }
  // Those of the current stream.
  const Settings& settings() const { return settings_; }
  // Valid once nextFrame() has returned nullopt.
  const VideoFacts& facts() const { return facts_; }

  // Passes over any frames of the present video that were not read.
  std::optional<std::string> nextVideo() {
    while (nextFrame()) continue;
    while (!ended_ && !records_.next(record_)) {
      ended_ = !own_ || !records_.nextStream();
      if (!ended_) readSettings();
    }
    if (ended_) return std::nullopt;
    if (!record_.has_path()) records_.fail("corrupt: a record belongs to no video");
    in_video_ = true;
    last_time_ = kBeforeFirstFrame;
    return record_.path();
  }

  std::optional<Frame> nextFrame() {
    if (!in_video_) return std::nullopt;
    const bool found = records_.next(record_);
    if (found && record_.has_frame()) {
      return Format::unpack(record_.frame(), settings_, std::exchange(last_time_, record_.frame().time()),
                            records_);
    }
    if (!found || !record_.has_facts()) records_.fail("corrupt: a video has no end");
    facts_ = fromProto(record_.facts());
    if (!std::isfinite(facts_.duration + facts_.declared_duration + facts_.frame_rate)) {
      records_.fail("corrupt: a video's facts hold an impossible number");
    }
    in_video_ = false;
    return std::nullopt;
  }

  // For decoding a file on several threads: where the next frame lies, or nothing if nextFrame() is needed.
  // Each frame that is passed over must go through frameAt(), which is thread-safe.
  std::optional<Extent> passOverFrame() {
    return in_video_ ? records_.passOver(Format::Record::kFrameFieldNumber) : std::nullopt;
  }

  Frame frameAt(Extent extent, const Settings& settings) const {
    typename Format::Record record;
    records_.readAt(extent, record);
    if (!record.has_frame()) records_.fail("corrupt: a record has two parts");
    return Format::unpack(record.frame(), settings, kBeforeFirstFrame, records_);
  }

 private:
  static constexpr double kBeforeFirstFrame = -1;

  void readSettings() {
    const std::optional<Settings> found = Format::settingsOf(records_);
    if (!found) records_.fail("corrupt: impossible settings");
    settings_ = *found;
  }

  std::optional<RecordReader> own_;
  RecordReader& records_;
  typename Format::Record record_;
  Settings settings_;
  VideoFacts facts_;
  double last_time_ = kBeforeFirstFrame;
  bool in_video_ = false;
  bool ended_ = false;
};

}  // namespace micc
