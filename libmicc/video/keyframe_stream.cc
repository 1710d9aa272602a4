#include "libmicc/video/keyframe_stream.h"

namespace micc {

void KeyframeFormat::pack(const Keyframe& frame, proto::Keyframe& message) {
  message.set_time(frame.time);
  *message.mutable_picture() = toProto(frame.picture);
  *message.mutable_glimpses() = toProto(frame.glimpses);
}

Keyframe KeyframeFormat::unpack(const proto::Keyframe& message, const Settings& /*settings*/,
                                double previous_time, const RecordReader& source) {
  const double time = message.time();
  if (!std::isfinite(time) || time < 0 || time <= previous_time) {
    source.fail("corrupt: keyframes are out of order");
  }
  std::optional<Image> picture = fromProto(message.picture());
  if (!picture || picture->pixels.empty()) source.fail("corrupt: a picture does not fit its size");
  auto glimpses = fromProto(message.glimpses(), previous_time, time);
  if (!glimpses) source.fail("corrupt: a glimpse is malformed or out of order");
  return {time, std::move(*picture), std::move(*glimpses)};
}

}  // namespace micc
