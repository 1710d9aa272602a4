#include "libmicc/video/decoder.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "libmicc/video/orientation.h"

namespace micc {
namespace {

// Frames are recognised by their time, which passes through the codec in these units.
constexpr double kTicksPerSecond = 1e6;
// An H.264 decoder that meets deeper reordering than it expected drops a frame.
constexpr int kUsualReordering = 2;

bool endsWithinScan(std::string_view file) {
  const size_t last_scan = file.rfind("\xff\xda");
  return file.starts_with("\xff\xd8") && file.find("\xff\xd9", last_scan) == std::string_view::npos;
}

}  // namespace

Decoder::Decoder(std::shared_ptr<const Track> track, int threads)
    : track_(std::move(track)),
      codec_(newCodec(*track_->parameters, &troubled_)),
      frame_(allocated(av_frame_alloc())),
      pictures_(*track_),
      orientation_(track_->orientation) {
  const LogWatch silence(nullptr);
  codec_->thread_count = threads;
  codec_->thread_type = FF_THREAD_FRAME;
  codec_->max_pixels = track_->maxPixels();
  codec_->pkt_timebase = {1, static_cast<int>(kTicksPerSecond)};
  // Asking for the film grain's description keeps it from being painted on.
  codec_->export_side_data |= AV_CODEC_EXPORT_DATA_FILM_GRAIN;
  if (codec_->codec_id == AV_CODEC_ID_H264)
    codec_->has_b_frames = std::max(codec_->has_b_frames, kUsualReordering);
  if (withMemory(avcodec_open2(codec_.get(), nullptr, nullptr)) < 0) {
    throw FileError(track_->path,
                    std::string("cannot decode this ") + avcodec_get_name(codec_->codec_id) + " stream");
  }
}

Decoded Decoder::decode(std::span<const DecodeStep> steps) {
  const LogWatch watch(nullptr);
  for (const DecodeStep& step : steps) {
    send(step);
    if (std::cmp_greater(watch.refusedPixels(), track_->maxPixels())) {
      throw tooManyPixels(track_->path, track_->maxPixels());
    }
    if (step.ends_run) {
      if (withMemory(avcodec_send_packet(codec_.get(), nullptr)) >= 0) receiveFrames();
      avcodec_flush_buffers(codec_.get());
      wanted_.clear();
      glimpsed_.clear();
    }
    if (track_->heartbeat) track_->heartbeat();
  }
  return std::exchange(decoded_, {});
}

void Decoder::send(const DecodeStep& step) {
  AVPacket& packet = *step.packet;
  packet.pts = step.time ? std::llround(*step.time * kTicksPerSecond) : AV_NOPTS_VALUE;
  packet.dts = AV_NOPTS_VALUE;
  if (step.wanted) wanted_.emplace(packet.pts, step.reduced_area);
  if (step.glimpsed) glimpsed_.insert(packet.pts);
  if (track_->still) orientation_ = exifOrientation(bytesOf(packet));
  from_entry_ |= step.starts_run;
  sent_time_ = step.time;
  codec_->skip_loop_filter = step.rough ? AVDISCARD_ALL : AVDISCARD_DEFAULT;
  if (withMemory(avcodec_send_packet(codec_.get(), &packet)) < 0) noteDamage(step.time);
  receiveFrames();
  // The JPEG decoder fills in what is missing, and complains alike of that and of harmless metadata.
  if (track_->still && troubled_ && endsWithinScan(bytesOf(packet))) noteDamage(step.time);
}

void Decoder::receiveFrames() {
  int status = 0;
  while ((status = withMemory(avcodec_receive_frame(codec_.get(), frame_.get()))) >= 0) take(*frame_);
  if (status != AVERROR(EAGAIN) && status != AVERROR_EOF) noteDamage(sent_time_);
}

// If a wanted frame never comes, the next one stands in for it.
void Decoder::take(const AVFrame& frame) {
  if (frame.pts == AV_NOPTS_VALUE) return;
  const double time = frame.pts / kTicksPerSecond;
  if (frame.decode_error_flags) noteDamage(time);
  const bool glimpsed = glimpsed_.erase(frame.pts) > 0;
  if (wanted_.empty() || wanted_.begin()->first > frame.pts) {
    if (glimpsed) decoded_.glimpses.push_back({time, pictures_.make(frame, orientation_, kThumbnailArea)});
    return;
  }
  int area = INT_MAX;
  for (auto due = wanted_.begin(); due != wanted_.end() && due->first <= frame.pts; due = wanted_.erase(due))
    area = std::min(area, due->second);
  if (decoded_.frames.empty()) decoded_.shown_size = pictures_.shownSize(frame, orientation_);
  decoded_.frames.push_back({time, pictures_.make(frame, orientation_, area), {}, area != 0});
}

// Errors are to be expected in frames that lack their references through no fault of the file.
void Decoder::noteDamage(std::optional<double> time) {
  troubled_ = true;
  if (from_entry_ && !decoded_.first_damage) decoded_.first_damage = time;
}

}  // namespace micc
