#include "libmicc/video/container_facts.h"

#include <algorithm>
#include <array>

#include "libmicc/video/file_kind.h"
#include "libmicc/video/track.h"

namespace micc {
namespace {

// Headers round their duration, and count trailing sound and padding in their own ways.
constexpr double kDurationSlackSeconds = 1.5;
constexpr double kDurationSlackShare = 0.02;

double declaredDuration(const Demuxer& demuxer, AVStream& picture) {
  const AVFormatContext& format = demuxer.format();
  const TrackClock clock = trackClock(demuxer, &picture);
  // libav scales its duration to the bytes present.
  if (demuxer.is("avi")) return picture.nb_frames * clock.tick;
  if (clock.absent || clock.may_jump || format.duration_estimation_method == AVFMT_DURATION_FROM_BITRATE)
    return 0;
  if (picture.duration > 0) return picture.duration * clock.tick;
  return format.duration > 0 ? static_cast<double>(format.duration) / AV_TIME_BASE : 0;
}

bool isCutShort(const Demuxer& demuxer, double declared) {
  const int64_t size = demuxer.size();
  if (demuxer.is("mov")) {
    return std::ranges::any_of(demuxer.streams(), [&](AVStream* stream) {
      const AVIndexEntry* last = lastIndexEntry(stream);
      return last && last->pos > size - last->size;
    });
  }
  if (demuxer.is("mpegts"))
    return std::ranges::none_of(std::array{188, 192, 204}, [&](int unit) { return size % unit == 0; });
  if (declaredBytes(demuxer.head()) > static_cast<uint64_t>(size)) return true;
  const Demuxer::Progress& progress = demuxer.progress();
  if (!progress.ended) return false;
  const bool ends_early =
      declared - progress.last_timestamp > kDurationSlackSeconds + kDurationSlackShare * declared;
  // Pieces of a live Matroska stream carry the duration of the whole.
  if (demuxer.is("matroska")) return ends_early && progress.skipped_data;
  const TrackClock clock = trackClock(demuxer, nullptr);
  return !clock.may_jump && !clock.absent && (ends_early || progress.last_packet_partial);
}

}  // namespace

VideoFacts containerFacts(const Demuxer& demuxer, AVStream* picture, bool one_frame) {
  VideoFacts facts;
  if (picture) {
    facts.codec =
        demuxer.unpackedCodec() ? demuxer.unpackedCodec() : avcodec_get_name(picture->codecpar->codec_id);
    const bool image_format = demuxer.is("gif") || demuxer.is("apng") || demuxer.is("mjpeg") ||
                              (demuxer.is("mov") && !hasVideoSignature(demuxer.head()));
    facts.still = demuxer.isStill() || (image_format && one_frame);
    if (facts.still) return facts;
    facts.declared_duration = declaredDuration(demuxer, *picture);
    if (picture->avg_frame_rate.den > 0) facts.frame_rate = av_q2d(picture->avg_frame_rate);
  }
  facts.audio_tracks = countTracks(demuxer, AVMEDIA_TYPE_AUDIO);
  facts.subtitle_tracks = countTracks(demuxer, AVMEDIA_TYPE_SUBTITLE);
  if (demuxer.progress().joined_file) {
    facts.damage = "another file is joined to its end";
  } else if (isCutShort(demuxer, facts.declared_duration)) {
    facts.damage = "cut short";
  } else if (demuxer.progress().skipped_data) {
    facts.damage = "part of the container is damaged";
  }
  return facts;
}

}  // namespace micc
