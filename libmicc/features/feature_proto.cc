#include "libmicc/features/feature_proto.h"

#include <cmath>

#include "libmicc/video/video_proto.h"

namespace micc {

// The enumerations of features.h and features.proto list their values in the same order.

proto::FeatureSettings toProto(const FeatureSettings& settings) {
  proto::FeatureSettings message;
  *message.mutable_keyframes() = toProto(settings.keyframes);
  message.set_detector(static_cast<proto::Detector>(settings.features.detector));
  message.set_descriptor_kind(static_cast<proto::DescriptorKind>(settings.features.descriptor));
  message.set_max_features(settings.features.max_features);
  message.set_dimension(settings.dimension);
  message.set_no_sound(!settings.sound);
  if (settings.scale != ByteScale{}) {
    message.set_origin(settings.scale.origin);
    message.set_step(settings.scale.step);
  }
  return message;
}

std::optional<FeatureSettings> fromProto(const proto::FeatureSettings& message) {
  const std::optional<KeyframeOptions> keyframes = fromProto(message.keyframes());
  if (!keyframes || !proto::Detector_IsValid(message.detector()) ||
      !proto::DescriptorKind_IsValid(message.descriptor_kind()) || message.max_features() > kMostFeatures ||
      message.dimension() == 0 || message.dimension() > kLargestDimension ||
      !std::isfinite(message.origin() + message.step()) || message.step() < 0) {
    return std::nullopt;
  }
  return FeatureSettings{.keyframes = *keyframes,
                         .features = {.detector = static_cast<Detector>(message.detector()),
                                      .descriptor = static_cast<DescriptorKind>(message.descriptor_kind()),
                                      .max_features = static_cast<int>(message.max_features())},
                         .dimension = static_cast<int>(message.dimension()),
                         .scale = {message.origin(), message.step() == 0 ? 1 : message.step()},
                         .sound = !message.no_sound()};
}

}  // namespace micc
