// Keyframes files. Needs no FFmpeg.
#pragma once

#include "libmicc/video/video_records.h"

namespace micc {

struct KeyframeFormat {
  static constexpr proto::Kind kKind = proto::KIND_KEYFRAMES;
  using Record = proto::KeyframeRecord;
  using Settings = KeyframeOptions;
  using Frame = Keyframe;

  static auto settingsOf(const RecordReader& source) {
    return fromProto(source.settings<proto::KeyframeOptions>());
  }
  static void pack(const Keyframe& frame, proto::Keyframe& message);
  // Fails through `source` on anything impossible.
  static Keyframe unpack(const proto::Keyframe& message, const Settings& settings, double previous_time,
                         const RecordReader& source);
};

using KeyframeWriter = VideoRecordWriter<KeyframeFormat>;
using KeyframeReader = VideoRecordReader<KeyframeFormat>;

}  // namespace micc
