#include "libmicc/video/video_proto.h"

#include <climits>
#include <cmath>
#include <cstring>

namespace micc {

proto::VideoFacts toProto(const VideoFacts& facts) {
  proto::VideoFacts message;
  message.set_duration(facts.duration);
  message.set_declared_duration(facts.declared_duration);
  message.set_width(facts.width);
  message.set_height(facts.height);
  message.set_frame_rate(facts.frame_rate);
  message.set_codec(facts.codec);
  message.set_bit_rate(facts.bit_rate);
  message.set_audio_tracks(facts.audio_tracks);
  message.set_subtitle_tracks(facts.subtitle_tracks);
  message.set_still(facts.still);
  message.set_damage(facts.damage);
  return message;
}

proto::KeyframeOptions toProto(const KeyframeOptions& options) {
  proto::KeyframeOptions message;
  message.set_interval(options.interval);
  message.set_area(options.area);
  return message;
}

proto::Image toProto(const Image& image) {
  proto::Image message;
  message.set_width(image.width);
  message.set_height(image.height);
  message.mutable_pixels()->assign(reinterpret_cast<const char*>(image.pixels.data()), image.pixels.size());
  return message;
}

VideoFacts fromProto(const proto::VideoFacts& message) {
  VideoFacts facts;
  facts.duration = message.duration();
  facts.declared_duration = message.declared_duration();
  facts.width = message.width();
  facts.height = message.height();
  facts.frame_rate = message.frame_rate();
  facts.codec = message.codec();
  facts.bit_rate = message.bit_rate();
  facts.audio_tracks = message.audio_tracks();
  facts.subtitle_tracks = message.subtitle_tracks();
  facts.still = message.still();
  facts.damage = message.damage();
  return facts;
}

std::optional<KeyframeOptions> fromProto(const proto::KeyframeOptions& message) {
  if (!std::isfinite(message.interval()) || message.interval() <= 0 || message.area() > INT_MAX)
    return std::nullopt;
  return KeyframeOptions{.interval = message.interval(), .area = static_cast<int>(message.area())};
}

std::optional<Image> fromProto(const proto::Image& message) {
  const std::string& pixels = message.pixels();
  if (message.width() > INT_MAX || message.height() > INT_MAX) return std::nullopt;
  if (uint64_t{message.width()} * message.height() != pixels.size()) return std::nullopt;
  Image image(message.width(), message.height());
  if (!pixels.empty()) std::memcpy(image.pixels.data(), pixels.data(), pixels.size());
  return image;
}

GlimpseMessages toProto(const std::vector<Glimpse>& glimpses) {
  GlimpseMessages messages;
  for (const Glimpse& glimpse : glimpses) {
    proto::Glimpse& message = *messages.Add();
    message.set_time(glimpse.time);
    *message.mutable_picture() = toProto(glimpse.picture);
  }
  return messages;
}

std::optional<std::vector<Glimpse>> fromProto(const GlimpseMessages& messages, double after, double before) {
  std::vector<Glimpse> glimpses;
  for (const proto::Glimpse& message : messages) {
    std::optional<Image> picture = fromProto(message.picture());
    if (!picture || !(message.time() > after && message.time() >= 0 && message.time() < before))
      return std::nullopt;
    after = message.time();
    glimpses.push_back({after, std::move(*picture)});
  }
  return glimpses;
}

}  // namespace micc
