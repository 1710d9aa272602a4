// One of libavcodec's decoders, for pictures or sound. Times on the clock pass through it with the frames.
#pragma once

#include <functional>
#include <optional>

#include "libmicc/video/track.h"

namespace micc {

// Times are carried as whole microseconds.
int64_t ticksOf(double time);
double roundedTime(double time);
// That of its packet, or nullopt if that had none.
std::optional<double> timeOf(const AVFrame& frame);

using BufferPtr = std::unique_ptr<AVBufferRef, LibavRelease<av_buffer_unref>>;

struct DecoderOptions {
  int threads = 1;
  bool film_grain = true;      // paint it on, as a player does
  AVBufferRef* gpu = nullptr;  // a CUDA device, on which the frames are then decoded and left
};

class Decoder {
 public:
  // May take the frame's buffers.
  using Take = std::function<void(AVFrame&)>;

  // Both throw FileError if the codec cannot be opened.
  Decoder(const Track& picture, const DecoderOptions& options);
  Decoder(const std::string& path, const AVCodecParameters& sound);
  Decoder(const Decoder&) = delete;
  Decoder& operator=(const Decoder&) = delete;

  // Replaces the packet's timestamps with `time`, and hands over the frames that are now ready. False if the
  // codec refused this packet or, with threads, an earlier one. Throws FileError for a frame past the limit.
  bool decode(AVPacket& packet, std::optional<double> time, const Take& take);
  // Hands over the frames that it still holds. It can then start anew at an entry.
  bool drain(const Take& take);

  // Frames are then held back for longer. On the CPU they are from the start.
  void expectReordering();
  // For the packets from now on.
  void skipDeblocking(bool skip) { codec_->skip_loop_filter = skip ? AVDISCARD_ALL : AVDISCARD_DEFAULT; }

  const AVCodecContext& codec() const { return *codec_; }
  CodecLog& log() { return log_; }

 private:
  void open();
  bool exchange(const AVPacket* packet, const Take& take);

  std::string path_;
  CodecLog log_;
  CodecPtr codec_;
  FramePtr frame_{allocated(av_frame_alloc())};
};

}  // namespace micc
