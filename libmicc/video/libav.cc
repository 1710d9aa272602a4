#include "libmicc/video/libav.h"

#include <algorithm>
#include <array>
#include <cstdarg>
#include <cstring>
#include <mutex>
#include <utility>

namespace micc {
namespace {

thread_local LogWatch* active_watch = nullptr;

// Decoders say these of files whose pictures are whole.
bool isHarmless(std::string_view message) {
  return std::ranges::any_of(std::array{"SEI", "APP fields", "mmco: unref short"},
                             [&](const char* words) { return message.find(words) != message.npos; });
}

}  // namespace

int withMemory(int status) {
  if (status == AVERROR(ENOMEM)) throw std::bad_alloc();
  return status;
}

FileError tooManyPixels(const std::string& path, int64_t limit) {
  return {path, "too large: the limit is " + std::to_string(limit / 1'000'000) + " million pixels a picture"};
}

PacketPtr newPacket() { return PacketPtr(allocated(av_packet_alloc())); }

PacketPtr sharePacket(const AVPacket& packet) { return PacketPtr(allocated(av_packet_clone(&packet))); }

std::string_view bytesOf(const AVPacket& packet) {
  return {reinterpret_cast<const char*>(packet.data), static_cast<size_t>(packet.size)};
}

std::string_view extradataOf(const AVCodecParameters& parameters) {
  return {reinterpret_cast<const char*>(parameters.extradata),
          static_cast<size_t>(parameters.extradata_size)};
}

void surround(AVPacket& packet, std::string_view before, std::string_view after) {
  const int size = packet.size;
  withMemory(av_grow_packet(&packet, static_cast<int>(before.size() + after.size())));
  withMemory(av_packet_make_writable(&packet));
  std::memmove(packet.data + before.size(), packet.data, size);
  std::ranges::copy(before, packet.data);
  std::ranges::copy(after, packet.data + before.size() + size);
}

std::span<const AVPacketSideData> allSideData(const AVStream& stream) {
#if LIBAVCODEC_VERSION_INT >= AV_VERSION_INT(60, 31, 100)
  return {stream.codecpar->coded_side_data, static_cast<size_t>(stream.codecpar->nb_coded_side_data)};
#else
  return {stream.side_data, static_cast<size_t>(stream.nb_side_data)};
#endif
}

std::span<const uint8_t> streamSideData(const AVStream& stream, AVPacketSideDataType type) {
  for (const AVPacketSideData& side : allSideData(stream)) {
    if (side.type == type) return {side.data, side.size};
  }
  return {};
}

CodecPtr newCodec(const AVCodecParameters& parameters, CodecLog* log, const AVCodec* decoder) {
  CodecPtr codec(
      allocated(avcodec_alloc_context3(decoder ? decoder : avcodec_find_decoder(parameters.codec_id))));
  withMemory(avcodec_parameters_to_context(codec.get(), &parameters));
  codec->opaque = log;
  return codec;
}

LogWatch::LogWatch(const void* source) : source_(source), outer_(std::exchange(active_watch, this)) {
  static std::once_flag installed;
  std::call_once(installed, av_log_set_callback, hear);
}

LogWatch::~LogWatch() { active_watch = outer_; }

void LogWatch::hear(void* source, int level, const char* format, va_list arguments) {
  if (level > AV_LOG_ERROR && !std::string_view(format).starts_with("concealing")) return;
  if (source && *static_cast<const AVClass**>(source) == avcodec_get_class()) {
    if (auto* log = static_cast<CodecLog*>(static_cast<AVCodecContext*>(source)->opaque)) {
      log->troubled = true;
      if (!isHarmless(format)) log->spoiled = true;
    }
  }
  if (!active_watch) return;
  if (source == active_watch->source_) active_watch->complained_ = true;
  if (std::string_view(format).starts_with("Picture size %ux%u")) {
    const uint64_t width = va_arg(arguments, unsigned);
    active_watch->refused_pixels_ = width * va_arg(arguments, unsigned);
  }
}

}  // namespace micc
