#include "libmicc/dups/track_reader.h"

#include <algorithm>
#include <cmath>

extern "C" {
#include <libswresample/swresample.h>
}

namespace micc {
namespace {

std::span<AVStream*> allTracks(const AVFormatContext& format) { return {format.streams, format.nb_streams}; }

const AVStream& audioTrack(const ProbedFile& file, size_t number) {
  const std::vector<const AVStream*> tracks = file.tracks(AVMEDIA_TYPE_AUDIO);
  if (number >= tracks.size()) throw FileError(file.path(), "changed while it was read");
  return *tracks[number];
}

}  // namespace

ProbedFile::ProbedFile(const std::string& path, const Heartbeat& heartbeat)
    : file_(openRegularFile(path), heartbeat) {
  const LogWatch silence(nullptr);
  if (file_.is("mov") || file_.is("matroska"))
    withMemory(avformat_find_stream_info(&file_.format(), nullptr));
}

std::vector<const AVStream*> ProbedFile::tracks(AVMediaType type) const {
  std::vector<const AVStream*> found;
  for (const AVStream* track : allTracks(format())) {
    if (track->codecpar->codec_type == type) found.push_back(track);
  }
  return found;
}

CodecPtr ProbedFile::openDecoder(const AVStream& track) const {
  if (!avcodec_find_decoder(track.codecpar->codec_id)) return nullptr;
  CodecPtr codec = newCodec(*track.codecpar);
  codec->pkt_timebase = track.time_base;
  if (withMemory(avcodec_open2(codec.get(), nullptr, nullptr)) < 0) return nullptr;
  return codec;
}

PacketPtr ProbedFile::read(AVMediaType type) {
  for (AVStream* track : allTracks(format())) {
    if (track->codecpar->codec_type != type) track->discard = AVDISCARD_ALL;
  }
  while (PacketPtr packet = file_.read()) {
    if (format().streams[packet->stream_index]->codecpar->codec_type == type) return packet;
  }
  if (file_.progress().skipped_data) throw FileError(path(), "part of the container is damaged");
  return nullptr;
}

MonoReader::MonoReader(const std::string& path, size_t number, const Heartbeat& heartbeat)
    : file_(path, heartbeat),
      track_(audioTrack(file_, number)),
      codec_(file_.openDecoder(track_)),
      resampler_(allocated(swr_alloc()), [](SwrContext* resampler) { swr_free(&resampler); }),
      ended_(!codec_) {}

bool MonoReader::isDecodable() const {
  // A recording that was cut out of a broadcast starts and ends within a packet.
  constexpr int kStrayPackets = 2;
  return codec_ && refused_packets_ <= kStrayPackets;
}

std::vector<float> MonoReader::samples(int64_t first, size_t count) {
  const int64_t end = first + static_cast<int64_t>(count);
  while (true) {
    const int64_t stale = std::clamp<int64_t>(first - first_, 0, std::ssize(held_));
    held_.erase(held_.begin(), held_.begin() + stale);
    first_ += stale;
    if (ended_ || (started_ && first_ + std::ssize(held_) >= end)) break;
    decodeMore();
  }
  std::vector<float> wanted(count);
  for (int64_t at = std::max(first, first_); at < std::min(end, first_ + std::ssize(held_)); ++at)
    wanted[at - first] = held_[at - first_];
  return wanted;
}

void MonoReader::decodeMore() {
  const LogWatch silence(nullptr);
  const PacketPtr packet = file_.read(AVMEDIA_TYPE_AUDIO);
  if (packet && packet->stream_index != track_.index) return;
  ended_ = !packet;
  refused_packets_ += withMemory(avcodec_send_packet(codec_.get(), packet.get())) < 0;
  const FramePtr frame(allocated(av_frame_alloc()));
  while (withMemory(avcodec_receive_frame(codec_.get(), frame.get())) >= 0) {
    if (frame->ch_layout.order == AV_CHANNEL_ORDER_UNSPEC)
      av_channel_layout_default(&frame->ch_layout, frame->ch_layout.nb_channels);
    append(*frame);
  }
}

// Only the first frame is placed by its timestamp: the comparison follows any drift.
void MonoReader::append(const AVFrame& frame) {
  const int64_t origin = file_.format().start_time;
  if (!std::exchange(started_, true) && frame.pts != AV_NOPTS_VALUE && origin != AV_NOPTS_VALUE) {
    const double start = frame.pts * av_q2d(track_.time_base) - static_cast<double>(origin) / AV_TIME_BASE;
    first_ = std::llround(std::clamp(start, 0.0, kMaxHours * 3600.0) * kSoundRate);
  }
  channels_ = std::max(channels_, frame.ch_layout.nb_channels);
  const FramePtr stereo(allocated(av_frame_alloc()));
  const auto convert = [&] {
    av_frame_unref(stereo.get());
    av_channel_layout_default(&stereo->ch_layout, 2);
    stereo->sample_rate = kSoundRate;
    stereo->format = AV_SAMPLE_FMT_FLT;
    return withMemory(swr_convert_frame(resampler_.get(), stereo.get(), &frame)) >= 0;
  };
  if (!convert()) {
    swr_close(resampler_.get());  // the layout or the rate has changed
    if (!convert()) throw FileError(file_.path(), "cannot convert its sound");
  }
  const auto* pairs = reinterpret_cast<const float*>(stereo->data[0]);
  for (int i = 0; i < stereo->nb_samples; ++i, pairs += 2) {
    const float middle = (pairs[0] + pairs[1]) / 2;
    const float side = pairs[0] - middle;
    middle_power_ += middle * middle;
    side_power_ += side * side;
    held_.push_back(middle);
  }
}

}  // namespace micc
