#include "libmicc/video/decoder.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace micc {
namespace {

constexpr double kTicksPerSecond = 1e6;
// An H.264 decoder that meets deeper reordering than it expected drops a frame.
constexpr int kUsualReordering = 2;
// A codec with threads reports each bad packet that it holds in turn, and has fewer threads than this.
constexpr int kMostRefusals = 128;

// FFmpeg asks again without that format if NVDEC refuses the stream, which then fails.
AVPixelFormat onlyCuda(AVCodecContext*, const AVPixelFormat* offered) {
  while (*offered != AV_PIX_FMT_NONE && *offered != AV_PIX_FMT_CUDA) ++offered;
  return *offered;
}

// FFmpeg's own decoder, since one from another library, as for AV1, cannot use the GPU.
CodecPtr newGpuCodec(const Track& picture, AVBufferRef* gpu, CodecLog* log) {
  const AVCodec* own = avcodec_find_decoder_by_name(avcodec_get_name(picture.parameters->codec_id));
  if (!own) throw FileError(picture.path, "FFmpeg cannot decode this codec on a GPU");
  CodecPtr codec = newCodec(*picture.parameters, log, own);
  codec->hw_device_ctx = allocated(av_buffer_ref(gpu));
  codec->get_format = onlyCuda;
  return codec;
}

}  // namespace

int64_t ticksOf(double time) { return std::llround(time * kTicksPerSecond); }

double roundedTime(double time) { return ticksOf(time) / kTicksPerSecond; }

std::optional<double> timeOf(const AVFrame& frame) {
  if (frame.pts == AV_NOPTS_VALUE) return std::nullopt;
  return frame.pts / kTicksPerSecond;
}

Decoder::Decoder(const Track& picture, const DecoderOptions& options)
    : path_(picture.path),
      codec_(options.gpu ? newGpuCodec(picture, options.gpu, &log_) : newCodec(*picture.parameters, &log_)) {
  codec_->thread_count = options.threads;
  codec_->thread_type = FF_THREAD_FRAME;
  codec_->max_pixels = picture.maxPixels();
  // Asking for the film grain's description keeps it from being painted on.
  if (!options.film_grain) codec_->export_side_data |= AV_CODEC_EXPORT_DATA_FILM_GRAIN;
  if (!options.gpu) expectReordering();
  open();
}

void Decoder::expectReordering() {
  if (codec_->codec_id == AV_CODEC_ID_H264)
    codec_->has_b_frames = std::max(codec_->has_b_frames, kUsualReordering);
}

Decoder::Decoder(const std::string& path, const AVCodecParameters& sound)
    : path_(path), codec_(newCodec(sound, &log_)) {
  open();
}

void Decoder::open() {
  const LogWatch silence(nullptr);
  codec_->pkt_timebase = {1, static_cast<int>(kTicksPerSecond)};
  if (withMemory(avcodec_open2(codec_.get(), nullptr, nullptr)) < 0)
    throw FileError(path_,
                    std::string("cannot decode this ") + avcodec_get_name(codec_->codec_id) + " stream");
}

bool Decoder::decode(AVPacket& packet, std::optional<double> time, const Take& take) {
  packet.pts = time ? ticksOf(*time) : AV_NOPTS_VALUE;
  packet.dts = AV_NOPTS_VALUE;
  return exchange(&packet, take);
}

bool Decoder::drain(const Take& take) {
  const bool whole = exchange(nullptr, take);
  const LogWatch silence(nullptr);
  avcodec_flush_buffers(codec_.get());
  return whole;
}

bool Decoder::exchange(const AVPacket* packet, const Take& take) {
  const LogWatch watch(nullptr);
  int refusals = withMemory(avcodec_send_packet(codec_.get(), packet)) < 0;
  while (refusals < kMostRefusals) {
    const int status = withMemory(avcodec_receive_frame(codec_.get(), frame_.get()));
    if (status == AVERROR(EAGAIN) || status == AVERROR_EOF) break;
    if (status < 0) {
      ++refusals;
    } else {
      take(*frame_);
      av_frame_unref(frame_.get());
    }
  }
  if (std::cmp_greater(watch.refusedPixels(), codec_->max_pixels))
    throw tooManyPixels(path_, codec_->max_pixels);
  return refusals == 0;
}

}  // namespace micc
