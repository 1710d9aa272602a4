// FFmpeg's libraries behind owning pointers and exceptions. For this folder only.
#pragma once

#include <atomic>
#include <cerrno>
#include <cstdint>
#include <memory>
#include <new>
#include <span>
#include <string>

extern "C" {
#include <libavcodec/avcodec.h>
#include <libavformat/avformat.h>
}

#include "libmicc/io/error.h"

namespace micc {

// What a packet occupies besides its data.
constexpr size_t kPacketOverheadBytes = 512;

template <auto release>
struct LibavRelease {
  template <typename Object>
  void operator()(Object* object) const {
    release(&object);
  }
};

using PacketPtr = std::unique_ptr<AVPacket, LibavRelease<av_packet_free>>;
using FramePtr = std::unique_ptr<AVFrame, LibavRelease<av_frame_free>>;
using CodecPtr = std::unique_ptr<AVCodecContext, LibavRelease<avcodec_free_context>>;
using ParametersPtr = std::unique_ptr<AVCodecParameters, LibavRelease<avcodec_parameters_free>>;

template <typename Object>
Object* allocated(Object* object) {
  if (!object) throw std::bad_alloc();
  return object;
}

// Passes on a libav status, unless it is a lack of memory, which becomes std::bad_alloc.
int withMemory(int status);

// Does `action`, and turns a std::bad_alloc into the FileError that callers of this folder get.
template <typename Action>
auto withinMemory(const std::string& path, Action action) {
  try {
    return action();
  } catch (const std::bad_alloc&) {
    throw FileError(path, "cannot decode: out of memory", ENOMEM);
  }
}

FileError tooManyPixels(const std::string& path, int64_t limit);

PacketPtr newPacket();
// A second reference to the same data.
PacketPtr sharePacket(const AVPacket& packet);
std::string_view bytesOf(const AVPacket& packet);
std::string_view extradataOf(const AVCodecParameters& parameters);
// Adds bytes before and after the packet's own.
void surround(AVPacket& packet, std::string_view before, std::string_view after);

std::span<const AVPacketSideData> allSideData(const AVStream& stream);
// Empty if the stream has none.
std::span<const uint8_t> streamSideData(const AVStream& stream, AVPacketSideDataType type);

// What a codec has logged, on whatever thread.
struct CodecLog {
  std::atomic<bool> troubled = false;  // any error, or a concealed one
  std::atomic<bool> spoiled = false;   // one that is not about metadata or bookkeeping
};

// Not yet opened. Without `decoder`, it has FFmpeg's choice.
CodecPtr newCodec(const AVCodecParameters& parameters, CodecLog* log = nullptr,
                  const AVCodec* decoder = nullptr);

// libav reports some faults in its log alone. This listens to the calling thread's errors while it lives.
// From the first one on, nothing that libav logs is printed.
class LogWatch {
 public:
  // `source` is the libav context whose complaints matter.
  explicit LogWatch(const void* source);
  LogWatch(const LogWatch&) = delete;
  LogWatch& operator=(const LogWatch&) = delete;
  ~LogWatch();

  bool complained() const { return complained_; }
  // The pixels of a picture that was refused for its size, or 0.
  uint64_t refusedPixels() const { return refused_pixels_; }

 private:
  static void hear(void* source, int level, const char* format, va_list arguments);

  const void* source_;
  LogWatch* outer_;
  bool complained_ = false;
  uint64_t refused_pixels_ = 0;
};

}  // namespace micc
