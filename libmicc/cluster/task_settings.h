// Handing settings to micc-task.
#pragma once

#include <string>

#include "libmicc/cluster/messages.h"
#include "libmicc/cluster/work_folder.h"
#include "libmicc/features/feature_proto.h"
#include "libmicc/io/work_limits.h"

namespace micc {

// A new work file with the settings of a task that decodes, and no records.
inline std::string writeTaskSettings(WorkFolder& work, proto::TaskSettings settings,
                                     const FeatureSettings& features, int device, const WorkLimits& limits) {
  *settings.mutable_features() = toProto(features);
  settings.set_device(device);
  settings.set_memory(limits.memory);
  settings.set_timeout(limits.timeout);
  std::string path = work.newPath();
  writeWorkFile(path, [&](Output& output) { RecordWriter(output, proto::KIND_CLUSTER, settings).finish(); });
  return path;
}

struct TaskSettings {
  proto::TaskSettings message;
  FeatureSettings features;
  WorkLimits limits;
};

inline TaskSettings readTaskSettings(const std::string& path) {
  const RecordReader source(path, proto::KIND_CLUSTER);
  const auto message = source.settings<proto::TaskSettings>();
  const std::optional<FeatureSettings> features = fromProto(message.features());
  if (!features) source.fail("corrupt: unreadable settings");
  return {message, *features, {message.memory(), message.timeout()}};
}

}  // namespace micc
