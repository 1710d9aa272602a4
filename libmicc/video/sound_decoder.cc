#include "libmicc/video/sound_decoder.h"

#include <array>
#include <cmath>
#include <utility>

namespace micc {
namespace {

// A recording that was cut out of a broadcast starts and ends within a packet.
constexpr int kStrayPackets = 2;
// Containers round their timestamps to milliseconds, and muxers add errors of their own.
constexpr double kTimestampSlackSeconds = 0.003;
// The timestamps of Vorbis, and those in ASF, are off by up to a long block.
constexpr double kLooseTimestampSlackSeconds = 0.05;

template <typename Sample>
void copyChannel(const AVFrame& frame, int channel, float silence, float full_scale, std::vector<float>& to) {
  const bool planar = av_sample_fmt_is_planar(static_cast<AVSampleFormat>(frame.format));
  const Sample* from = reinterpret_cast<const Sample*>(frame.extended_data[planar ? channel : 0]);
  const ptrdiff_t step = planar ? 1 : frame.ch_layout.nb_channels;
  if (!planar) from += channel;
  to.resize(frame.nb_samples);
  float* out = to.data();
  const float gain = 1 / full_scale;
#pragma omp simd
  for (int i = 0; i < frame.nb_samples; ++i) out[i] = (static_cast<float>(from[i * step]) - silence) * gain;
}

std::vector<float> channelOf(const AVFrame& frame, int channel) {
  std::vector<float> samples;
  const AVSampleFormat format = av_get_packed_sample_fmt(static_cast<AVSampleFormat>(frame.format));
  if (format == AV_SAMPLE_FMT_U8) copyChannel<uint8_t>(frame, channel, 0x1p7, 0x1p7, samples);
  if (format == AV_SAMPLE_FMT_S16) copyChannel<int16_t>(frame, channel, 0, 0x1p15, samples);
  if (format == AV_SAMPLE_FMT_S32) copyChannel<int32_t>(frame, channel, 0, 0x1p31, samples);
  if (format == AV_SAMPLE_FMT_S64) copyChannel<int64_t>(frame, channel, 0, 0x1p63, samples);
  if (format == AV_SAMPLE_FMT_FLT) copyChannel<float>(frame, channel, 0, 1, samples);
  if (format == AV_SAMPLE_FMT_DBL) copyChannel<double>(frame, channel, 0, 1, samples);
  return samples;
}

int losslessBits(const AVCodecContext& codec) {
  const int properties = avcodec_descriptor_get(codec.codec_id)->props;
  const char* profile = avcodec_profile_name(codec.codec_id, codec.profile);
  const bool lossless = codec.codec_id == AV_CODEC_ID_DTS
                            ? profile && std::string_view(profile).starts_with("DTS-HD MA")
                            : (properties & AV_CODEC_PROP_LOSSLESS) != 0;
  if (!lossless) return 0;
  const int whole = 8 * av_get_bytes_per_sample(codec.sample_fmt);
  return codec.bits_per_raw_sample > 0 ? codec.bits_per_raw_sample : whole;
}

// A file that names no layout is played with the usual one.
std::string layoutOf(const AVFrame& frame) {
  AVChannelLayout usual{};
  av_channel_layout_default(&usual, frame.ch_layout.nb_channels);
  const bool named = frame.ch_layout.order != AV_CHANNEL_ORDER_UNSPEC;
  std::array<char, 256> name{};
  av_channel_layout_describe(named ? &frame.ch_layout : &usual, name.data(), name.size());
  return name.data();
}

}  // namespace

void SoundDecoder::decode(const TimedPacket& packet) {
  if (packet.demuxer != demuxer_) finish();
  demuxer_ = packet.demuxer;
  AVPacket& coded = *packet.packet;
  if (coded.size == 0) return;
  TrackState& track = tracks_[packet.track];
  if (!track.decoder && !track.unreadable) open(track, *packet.stream().codecpar);
  if (!track.decoder) return;
  track.bytes += coded.size;
  coded.duration = ticksOf(coded.duration * av_q2d(packet.stream().time_base));
  track.refused += !track.decoder->decode(coded, packet.time, taker(packet.track));
}

void SoundDecoder::open(TrackState& track, const AVCodecParameters& parameters) const {
  try {
    track.decoder = std::make_unique<Decoder>(demuxer_->path(), parameters);
  } catch (const FileError&) {
    track.unreadable = true;
  }
}

// No track goes on from one programme into the next.
void SoundDecoder::finish() {
  for (auto& [number, track] : tracks_) {
    if (track.decoder) track.refused += !track.decoder->drain(taker(number));
    track.decoder.reset();
  }
}

std::vector<int> SoundDecoder::undecodableTracks() const {
  std::vector<int> numbers;
  for (const auto& [number, track] : tracks_) {
    if (track.unreadable || track.refused > kStrayPackets) numbers.push_back(number);
  }
  return numbers;
}

std::string SoundDecoder::damage() const {
  bool heard = false;
  for (const auto& [number, track] : tracks_) {
    if (track.refused > kStrayPackets) return "a sound track is damaged";
    heard |= track.end.has_value();
  }
  // Phones put a track in a codec of their own beside an ordinary one.
  return heard || tracks_.empty() ? "" : "its sound cannot be decoded";
}

Decoder::Take SoundDecoder::taker(int number) {
  return [this, number](const AVFrame& frame) { take(number, frame); };
}

void SoundDecoder::take(int number, const AVFrame& frame) {
  if (frame.nb_samples <= 0 || frame.sample_rate <= 0) return;
  TrackState& track = tracks_[number];
  // Where a packet holds several frames, those after the first have no time of their own.
  const std::optional<double> stated = timeOf(frame);
  const bool fresh = stated && stated != std::exchange(track.stated, stated);
  const bool loose = track.decoder->codec().codec_id == AV_CODEC_ID_VORBIS || demuxer_->is("asf");
  const double slack = loose ? kLooseTimestampSlackSeconds : kTimestampSlackSeconds;
  const bool moved = fresh && (!track.end || std::abs(*stated - *track.end) > slack);
  SoundBlock block;
  block.track = number;
  block.time = moved ? *stated : track.end.value_or(0);
  block.rate = frame.sample_rate;
  block.bits = losslessBits(track.decoder->codec());
  block.bytes = std::exchange(track.bytes, 0);
  block.layout = layoutOf(frame);
  for (int channel = 0; channel < frame.ch_layout.nb_channels; ++channel)
    block.channels.push_back(channelOf(frame, channel));
  track.end = block.time + static_cast<double>(frame.nb_samples) / frame.sample_rate;
  sink_(std::move(block));
}

StepWatcher soundWatcher(SoundListener& listener) {
  const auto timer = std::make_shared<PacketTimer>(Wanted::kSound);
  const auto decoder =
      std::make_shared<SoundDecoder>([&listener](const SoundBlock& block) { listener.hear(block); });
  return [timer, decoder, &listener](const Playback& playback, Step& step) {
    timer->add(playback, step);
    while (const std::optional<TimedPacket> packet = timer->next()) decoder->decode(*packet);
    if (!step.last) return;
    decoder->finish();
    listener.damage = decoder->damage();
  };
}

}  // namespace micc
