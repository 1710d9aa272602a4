// What keyframes files and features files have in common: each video is a record with its path, a record
// for each frame, and a record with its facts. `Record` is a message with those three parts.
#pragma once

#include <cmath>
#include <optional>
#include <string>
#include <utility>

#include "libmicc/io/records.h"
#include "libmicc/video/video_proto.h"

namespace micc {

template <typename Record>
class VideoRecordWriter {
 public:
  VideoRecordWriter(Output& output, proto::Kind kind, const Message& settings)
      : records_(output, kind, settings) {}

  void beginVideo(const std::string& path) {
    record_.set_path(path);
    records_.write(record_);
  }

  // fill() is given an empty frame message.
  template <typename Fill>
  void writeFrame(Fill fill) {
    record_.mutable_frame()->Clear();
    fill(*record_.mutable_frame());
    records_.write(record_);
  }

  void endVideo(const VideoFacts& facts) {
    *record_.mutable_facts() = toProto(facts);
    records_.write(record_);
  }

  void finish() { records_.finish(); }

 private:
  RecordWriter records_;
  Record record_;
};

template <typename Record, typename Settings>
class VideoRecordReader {
 public:
  // Gives the settings of the stream that has just begun, or nullopt if they are impossible.
  using SettingsOf = std::optional<Settings> (*)(const RecordReader&);

  // Reads all the streams of a file.
  VideoRecordReader(const std::string& path, proto::Kind kind, SettingsOf settings_of)
      : own_(std::in_place, path, kind), records_(*own_), settings_of_(settings_of) {
    readSettings();
  }
  // Reads only the stream that `source` is at the start of.
  VideoRecordReader(RecordReader& source, SettingsOf settings_of)
      : records_(source), settings_of_(settings_of) {
    readSettings();
  }
  VideoRecordReader(const VideoRecordReader&) = delete;
  VideoRecordReader& operator=(const VideoRecordReader&) = delete;

  const RecordReader& source() const { return records_; }
  const Settings& settings() const { return settings_; }
  const VideoFacts& facts() const { return facts_; }

  // The video before must have been read to its end.
  std::optional<std::string> nextVideo() {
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

  // Gives convert(frame's message, time of the frame before), or nullopt at the end of the video.
  template <typename Frame, typename Convert>
  std::optional<Frame> nextFrame(Convert convert) {
    if (!in_video_) return std::nullopt;
    const bool found = records_.next(record_);
    if (found && record_.has_frame()) {
      return convert(record_.frame(), std::exchange(last_time_, record_.frame().time()));
    }
    if (!found || !record_.has_facts()) records_.fail("corrupt: a video has no end");
    facts_ = fromProto(record_.facts());
    if (!std::isfinite(facts_.duration + facts_.declared_duration + facts_.frame_rate)) {
      records_.fail("corrupt: a video's facts hold an impossible number");
    }
    in_video_ = false;
    return std::nullopt;
  }

  // As RecordReader::passOver(), if a frame comes next.
  std::optional<Extent> passOverFrame() {
    return in_video_ ? records_.passOver(Record::kFrameFieldNumber) : std::nullopt;
  }

  static constexpr double kBeforeFirstFrame = -1;

 private:
  void readSettings() {
    const std::optional<Settings> found = settings_of_(records_);
    if (!found) records_.fail("corrupt: impossible settings");
    settings_ = *found;
  }

  std::optional<RecordReader> own_;
  RecordReader& records_;
  SettingsOf settings_of_;
  Record record_;
  Settings settings_;
  VideoFacts facts_;
  double last_time_ = kBeforeFirstFrame;
  bool in_video_ = false;
  bool ended_ = false;
};

}  // namespace micc
