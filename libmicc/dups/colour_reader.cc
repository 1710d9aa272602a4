#include "libmicc/dups/colour_reader.h"

#include <algorithm>
#include <cmath>

extern "C" {
#include <libavutil/pixdesc.h>
#include <libswscale/swscale.h>
}

#include "libmicc/video/groups.h"
#include "libmicc/video/orientation.h"
#include "libmicc/video/picture.h"

namespace micc {
namespace {

// Times pass through the codec in these units.
constexpr int kColourTicks = 1'000'000;

// The packets of a track from the entry before some time on, found through the file's index.
class IndexedPackets {
 public:
  // Null if the file has no index, or leaves open which track is meant.
  static std::unique_ptr<IndexedPackets> open(const std::string& path, double time) {
    auto packets = std::make_unique<IndexedPackets>(path);
    return packets->seek(time) ? std::move(packets) : nullptr;
  }

  explicit IndexedPackets(const std::string& path) : file_(path, {}) {}

  std::optional<CodedFrame> next() {
    CodedFrame frame;
    frame.packet = newPacket();
    if (file_.check(av_read_frame(&file_.format(), frame.packet.get())) < 0) return std::nullopt;
    frame.hidden = frame.packet->pts == AV_NOPTS_VALUE;
    frame.time = static_cast<double>(frame.packet->pts) * tick_ - origin_;
    return frame;
  }

 private:
  bool seek(double time) {
    if (file_.isStill() || !(file_.is("mov") || file_.is("matroska"))) return false;
    int track = -1;
    for (AVStream* stream : std::span(file_.format().streams, file_.format().nb_streams)) {
      stream->discard = AVDISCARD_ALL;
      if (stream->codecpar->codec_type != AVMEDIA_TYPE_VIDEO ||
          stream->disposition & AV_DISPOSITION_ATTACHED_PIC)
        continue;
      if (track >= 0) return false;
      track = stream->index;
      tick_ = av_q2d(stream->time_base);
      stream->discard = AVDISCARD_DEFAULT;
    }
    const std::optional<CodedFrame> first = track >= 0 ? next() : std::nullopt;
    if (!first || first->hidden) return false;
    origin_ = std::max(first->time, 0.0);
    const int64_t target = std::llround((time + origin_) / tick_);
    return file_.check(av_seek_frame(&file_.format(), track, target, AVSEEK_FLAG_BACKWARD)) >= 0;
  }

  MediaFile file_;
  double tick_ = 1;
  double origin_ = 0;
};

// Such frames need only resample(), which takes a fraction of libswscale's time.
bool hasPlainPlanes(const AVFrame& frame) {
  return frame.format == AV_PIX_FMT_YUV420P || frame.format == AV_PIX_FMT_YUVJ420P;
}

// From video's 16 to 235, or to 240 for colour.
void widenRange(Image& image, bool luma) {
  const uint8_t top = luma ? 235 : 240;
  // Level times gain fits 16 bits.
  const uint16_t gain = luma ? 298 : 291;
  const uint16_t rounding = luma ? 128 : 192;
  uint8_t* pixels = image.pixels.data();
  const size_t count = image.pixels.size();
#pragma omp simd
  for (size_t i = 0; i < count; ++i) {
    const uint8_t raised = pixels[i] < 16 ? 16 : pixels[i];
    const uint8_t level = (raised > top ? top : raised) - 16;
    pixels[i] = static_cast<uint16_t>(level * gain + rounding) >> 8;
  }
}

}  // namespace

Size evenSizeWithin(Size size, int area) {
  const Size within = sizeWithin(size, area);
  return {std::max(2, within.width & ~1), std::max(2, within.height & ~1)};
}

class ColourReader::State {
 public:
  State(const std::string& path, const ColourOptions& options)
      : options_(options),
        container_(path, {}, options.heartbeat),
        track_(*container_.track()),
        groups_(container_),
        codec_(newCodec(*track_.parameters)),
        orientation_(track_.orientation) {
    const LogWatch silence(nullptr);
    codec_->thread_count = options.threads;
    codec_->max_pixels = track_.maxPixels();
    codec_->pkt_timebase = {1, kColourTicks};
    // An H.264 decoder that meets deeper reordering than it expected drops a frame.
    if (codec_->codec_id == AV_CODEC_ID_H264) codec_->has_b_frames = std::max(codec_->has_b_frames, 2);
    if (withMemory(avcodec_open2(codec_.get(), nullptr, nullptr)) < 0)
      throw FileError(path, "cannot be decoded");
  }

  void skipTo(double time) { start_ = time; }

  void seekTo(double time) {
    const LogWatch silence(nullptr);
    skipTo(time);
    indexed_ = IndexedPackets::open(track_.path, time);
  }

  std::optional<ColourFrame> next() {
    const LogWatch silence(nullptr);
    while (true) {
      if (options_.heartbeat) options_.heartbeat();
      const int status = withMemory(avcodec_receive_frame(codec_.get(), decoded_.get()));
      if (status >= 0) {
        const double time = static_cast<double>(decoded_->pts) / kColourTicks;
        if (decoded_->pts != AV_NOPTS_VALUE && time >= start_) return convert(*decoded_, time);
      } else if (!draining_) {
        send();
      } else if (ended_) {
        return std::nullopt;
      } else {
        avcodec_flush_buffers(codec_.get());
        draining_ = false;
      }
    }
  }

  bool metCaptions() const { return met_captions_; }
  const PixelTraits& traits() const { return traits_; }

  VideoFacts facts() const {
    VideoFacts facts = container_.facts(2);
    facts.duration = facts.declared_duration;
    facts.width = shown_.width;
    facts.height = shown_.height;
    return facts;
  }

 private:
  // Nullopt at the end of each run of frames that depend on each other.
  std::optional<CodedFrame> nextCoded() {
    if (indexed_) {
      std::optional<CodedFrame> frame = indexed_->next();
      ended_ = !frame;
      return frame;
    }
    while (position_ == group_.frames.size()) {
      if (in_run_ && group_.next != Group::Next::kSameRun) {
        in_run_ = false;
        return std::nullopt;
      }
      std::optional<Group> group = groups_.next();
      ended_ = !group;
      if (!group) return std::nullopt;
      if (!in_run_ && group->next == Group::Next::kEntry && group->end <= start_) continue;
      group_ = std::move(*group);
      position_ = 0;
      in_run_ = true;
    }
    return std::move(group_.frames[position_++]);
  }

  void send() {
    const std::optional<CodedFrame> frame = nextCoded();
    if (!frame) {
      withMemory(avcodec_send_packet(codec_.get(), nullptr));
      draining_ = true;
      return;
    }
    if (frame->broken) return;
    AVPacket& packet = *frame->packet;
    traits_.add(packet);
    packet.pts = frame->hidden ? AV_NOPTS_VALUE : std::llround(frame->time * kColourTicks);
    packet.dts = AV_NOPTS_VALUE;
    codec_->skip_frame = !frame->hidden && frame->time < start_ ? AVDISCARD_NONREF : AVDISCARD_DEFAULT;
    if (track_.still) orientation_ = exifOrientation(bytesOf(packet));
    withMemory(avcodec_send_packet(codec_.get(), &packet));
  }

  ColourFrame convert(const AVFrame& frame, double time) {
    met_captions_ |= av_frame_get_side_data(&frame, AV_FRAME_DATA_A53_CC) != nullptr;
    traits_.add(frame);
    shown_ = PictureMaker(track_).shownSize(frame, orientation_);
    const Size size = options_.size.width > 0 ? options_.size : evenSizeWithin(shown_, options_.area);
    const bool plain = hasPlainPlanes(frame);
    if (!plain) scale(frame, orientation_.transpose ? Size{size.height, size.width} : size);
    const AVFrame& source = plain ? frame : *scaled_;
    const bool narrow = frame.format == AV_PIX_FMT_YUV420P && frame.color_range != AVCOL_RANGE_JPEG;
    ColourFrame colour{time, {}};
    for (int number = 0; number < 3; ++number) {
      const int step = number == 0 ? 1 : 2;
      const Plane plane{source.data[number], (source.width + step - 1) / step,
                        (source.height + step - 1) / step, source.linesize[number]};
      colour.planes[number] = resample(plane, {size.width / step, size.height / step}, orientation_);
      if (narrow) widenRange(colour.planes[number], number == 0);
    }
    return colour;
  }

  void scale(const AVFrame& frame, Size size) {
    const std::array source = {frame.width, frame.height, frame.format, int{frame.color_range}, size.width};
    if (source != source_) prepareScaling(frame, size);
    source_ = source;
    withMemory(sws_scale(scaler_.get(), frame.data, frame.linesize, 0, frame.height, scaled_->data,
                         scaled_->linesize));
  }

  void prepareScaling(const AVFrame& frame, Size size) {
    const auto format = static_cast<AVPixelFormat>(frame.format);
    scaler_.reset(sws_getContext(frame.width, frame.height, format, size.width, size.height,
                                 AV_PIX_FMT_YUVJ420P, SWS_AREA, nullptr, nullptr, nullptr));
    if (!scaler_)
      throw FileError(track_.path, std::string("cannot convert ") + av_get_pix_fmt_name(format) + " pixels");
    if (frame.color_range == AVCOL_RANGE_JPEG) {
      const int* weights = sws_getCoefficients(SWS_CS_DEFAULT);
      sws_setColorspaceDetails(scaler_.get(), weights, 1, weights, 1, 0, 1 << 16, 1 << 16);
    }
    av_frame_unref(scaled_.get());
    scaled_->format = AV_PIX_FMT_YUV420P;
    scaled_->width = size.width;
    scaled_->height = size.height;
    withMemory(av_frame_get_buffer(scaled_.get(), 0));
  }

  ColourOptions options_;
  Container container_;
  const Track& track_;
  GroupReader groups_;
  std::unique_ptr<IndexedPackets> indexed_;
  CodecPtr codec_;
  Orientation orientation_;
  double start_ = 0;

  Group group_;
  size_t position_ = 0;
  bool in_run_ = false;
  bool draining_ = false;
  bool ended_ = false;

  FramePtr decoded_{allocated(av_frame_alloc())};
  FramePtr scaled_{allocated(av_frame_alloc())};
  std::unique_ptr<SwsContext, void (*)(SwsContext*)> scaler_{nullptr, sws_freeContext};
  std::array<int, 5> source_ = {};  // what the scaler was made for
  Size shown_;
  bool met_captions_ = false;
  PixelTraits traits_;
};

ColourReader::ColourReader(const std::string& path, const ColourOptions& options)
    : state_(std::make_unique<State>(path, options)) {}
ColourReader::~ColourReader() = default;

void ColourReader::skipTo(double time) { state_->skipTo(time); }
void ColourReader::seekTo(double time) { state_->seekTo(time); }
std::optional<ColourFrame> ColourReader::next() { return state_->next(); }
bool ColourReader::metCaptions() const { return state_->metCaptions(); }
const PixelTraits& ColourReader::traits() const { return state_->traits(); }
VideoFacts ColourReader::facts() const { return state_->facts(); }

}  // namespace micc
