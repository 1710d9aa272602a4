// Features files.
#pragma once

#include "libmicc/features/feature_proto.h"
#include "libmicc/video/video_records.h"

namespace micc {

struct FeatureFormat {
  static constexpr proto::Kind kKind = proto::KIND_FEATURES;
  using Record = proto::FeatureRecord;
  using Settings = FeatureSettings;
  // It has a keypoint for each descriptor or none at all, and may lack a thumbnail.
  using Frame = FrameFeatures;

  static auto settingsOf(const RecordReader& source) {
    return fromProto(source.settings<proto::FeatureSettings>());
  }
  static void pack(const FrameFeatures& frame, proto::FrameFeatures& message);
  // Fails through `source` on anything impossible.
  static FrameFeatures unpack(const proto::FrameFeatures& message, const Settings& settings,
                              double previous_time, const RecordReader& source);
};

using FeatureWriter = VideoRecordWriter<FeatureFormat>;
using FeatureReader = VideoRecordReader<FeatureFormat>;

}  // namespace micc
