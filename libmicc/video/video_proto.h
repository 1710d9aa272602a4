// Converting the values of video.h to and from their messages.
#pragma once

#include <optional>

#include "libmicc/video/video.h"
#include "proto/keyframes.pb.h"

namespace micc {

proto::VideoFacts toProto(const VideoFacts& facts);
proto::KeyframeOptions toProto(const KeyframeOptions& options);
proto::Image toProto(const Image& image);

VideoFacts fromProto(const proto::VideoFacts& message);
// nullopt if one is out of range.
std::optional<KeyframeOptions> fromProto(const proto::KeyframeOptions& message);
// nullopt if the pixels do not fit the size.
std::optional<Image> fromProto(const proto::Image& message);

using GlimpseMessages = google::protobuf::RepeatedPtrField<proto::Glimpse>;
GlimpseMessages toProto(const std::vector<Glimpse>& glimpses);
// nullopt unless the pictures are sound and the times rise strictly from `after` to `before`.
std::optional<std::vector<Glimpse>> fromProto(const GlimpseMessages& messages, double after, double before);

}  // namespace micc
