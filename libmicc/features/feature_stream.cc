#include "libmicc/features/feature_stream.h"

#include <algorithm>
#include <climits>

namespace micc {
namespace {

static_assert(sizeof(Keypoint) == 6 * sizeof(float), "keypoints are stored as they lie in memory");

// An infinity or NaN in any term makes the sum one too. As a double, the sum cannot overflow.
bool isFinite(const Keypoint& point) {
  return std::isfinite(double{point.x} + point.y + point.a11 + point.a12 + point.a21 + point.a22);
}

}  // namespace

void FeatureFormat::pack(const FrameFeatures& frame, proto::FrameFeatures& message) {
  message.set_time(frame.time);
  message.set_width(frame.width);
  message.set_height(frame.height);
  message.mutable_keypoints()->assign(asBytes(frame.features.keypoints));
  message.mutable_descriptors()->assign(asBytes(frame.features.descriptors));
  if (!frame.thumbnail.pixels.empty()) *message.mutable_thumbnail() = toProto(frame.thumbnail);
  *message.mutable_glimpses() = toProto(frame.glimpses);
}

FrameFeatures FeatureFormat::unpack(const proto::FrameFeatures& message, const Settings& settings,
                                    double previous_time, const RecordReader& source) {
  const size_t dimension = settings.dimension;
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
  FrameFeatures frame{.time = message.time(),
                      .width = static_cast<int>(message.width()),
                      .height = static_cast<int>(message.height()),
                      .features = {},
                      .thumbnail = std::move(*thumbnail)};
  appendValues(message.keypoints(), frame.features.keypoints);
  appendValues(message.descriptors(), frame.features.descriptors);
  if (!std::isfinite(frame.time) || frame.time < 0 ||
      !std::ranges::all_of(frame.features.keypoints, isFinite)) {
    source.fail("corrupt: a frame holds an impossible number");
  }
  auto glimpses = fromProto(message.glimpses(), previous_time, frame.time);
  if (!glimpses || frame.time < previous_time) source.fail("corrupt: frames are malformed or out of order");
  frame.glimpses = std::move(*glimpses);
  return frame;
}

}  // namespace micc
