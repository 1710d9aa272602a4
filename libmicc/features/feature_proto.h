// Converting FeatureSettings to and from its message, for every kind of file that records them.
#pragma once

#include <optional>

#include "libmicc/features/feature_settings.h"
#include "proto/features.pb.h"

namespace micc {

proto::FeatureSettings toProto(const FeatureSettings& settings);

// nullopt if a setting is unknown or out of range.
std::optional<FeatureSettings> fromProto(const proto::FeatureSettings& message);

}  // namespace micc
