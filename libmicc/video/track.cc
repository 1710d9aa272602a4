#include "libmicc/video/track.h"

#include <algorithm>
#include <tuple>

extern "C" {
#include <libavutil/dovi_meta.h>
}

#include "libmicc/video/orientation.h"

namespace micc {
namespace {

// What FFmpeg's own tools assume when a stream does not say.
constexpr double kDefaultFrameRate = 25;

// Higher is better. A track of one frame is a poster.
auto merit(const AVStream& stream) {
  return std::tuple(stream.nb_frames != 1, (stream.disposition & AV_DISPOSITION_DEFAULT) != 0,
                    int64_t{stream.codecpar->width} * stream.codecpar->height);
}

bool isDolbyVisionLayer(const Demuxer& demuxer, const AVStream& stream) {
  constexpr int kBluRayLayerId = 0x1015;
  const std::span<const uint8_t> record = streamSideData(stream, AV_PKT_DATA_DOVI_CONF);
  constexpr size_t kHasBase = offsetof(AVDOVIDecoderConfigurationRecord, bl_present_flag);
  if (record.size() > kHasBase) return !record[kHasBase];
  return demuxer.is("mpegts") && stream.id == kBluRayLayerId &&
         stream.codecpar->codec_id == AV_CODEC_ID_HEVC &&
         stream.codecpar->codec_tag == MKTAG('H', 'D', 'M', 'V');
}

// A header's duration can be wrong by days, so only an index of real frames refuses a file this early.
void checkLength(const Demuxer& demuxer, AVStream& stream) {
  const AVIndexEntry* last = lastIndexEntry(&stream);
  if (!last || trackClock(demuxer, nullptr).may_jump) return;
  const double ticks = static_cast<double>(last->timestamp) - avformat_index_get_entry(&stream, 0)->timestamp;
  if (ticks * av_q2d(stream.time_base) > kMaxHours * 3600.0) throw tooLong(demuxer.path());
}

}  // namespace

TrackClock trackClock(const Demuxer& demuxer, AVStream* stream) {
  const int flags = demuxer.format().iformat->flags;
  TrackClock clock{.absent = (flags & AVFMT_NOTIMESTAMPS) != 0,
                   .may_jump = (flags & AVFMT_TS_DISCONT) && !demuxer.is("ogg")};
  if (!stream) return clock;
  const AVRational rate = av_guess_frame_rate(&demuxer.format(), stream, nullptr);
  clock.tick = av_q2d(stream->time_base);
  clock.frame_duration = rate.num > 0 && rate.den > 0 ? 1 / av_q2d(rate) : 1 / kDefaultFrameRate;
  return clock;
}

int countTracks(const Demuxer& demuxer, AVMediaType type) {
  return std::ranges::count(demuxer.streams(), type,
                            [](AVStream* each) { return each->codecpar->codec_type; });
}

const AVIndexEntry* lastIndexEntry(AVStream* stream) {
  return avformat_index_get_entry(stream, avformat_index_get_entries_count(stream) - 1);
}

bool isMovingPicture(const AVStream& stream) {
  return stream.codecpar->codec_type == AVMEDIA_TYPE_VIDEO &&
         !(stream.disposition & (AV_DISPOSITION_ATTACHED_PIC | AV_DISPOSITION_TIMED_THUMBNAILS));
}

AVStream* mainPicture(const Demuxer& demuxer) {
  AVStream* best = nullptr;
  for (AVStream* stream : demuxer.streams()) {
    if (isMovingPicture(*stream) && (!best || merit(*stream) > merit(*best))) best = stream;
  }
  return best;
}

bool isFurtherPicture(const Demuxer& demuxer, const AVStream& stream) {
  // Streaming formats hold one picture at several bit rates, and an animated AVIF its transparency.
  const bool one_picture = demuxer.is("asf") || demuxer.is("rm") || demuxer.head().find("ftypavis") == 4;
  return isMovingPicture(stream) && !one_picture && stream.nb_frames != 1 &&
         !(stream.disposition & AV_DISPOSITION_DEPENDENT) && !isDolbyVisionLayer(demuxer, stream);
}

std::shared_ptr<const Track> describeTrack(const Demuxer& demuxer, AVStream& stream) {
  const std::string& path = demuxer.path();
  if (const AVCodecID codec = stream.codecpar->codec_id; !avcodec_find_decoder(codec))
    throw FileError(path, std::string("FFmpeg has no decoder for its codec, ") + avcodec_get_name(codec));
  ParametersPtr parameters(allocated(avcodec_parameters_alloc()));
  withMemory(avcodec_parameters_copy(parameters.get(), stream.codecpar));
  std::shared_ptr<const Track> track(
      new Track{path, std::move(parameters), stream.sample_aspect_ratio,
                matrixOrientation(streamSideData(stream, AV_PKT_DATA_DISPLAYMATRIX)), demuxer.isStill()});
  if (track->pixels() > track->maxPixels()) throw tooManyPixels(path, track->maxPixels());
  checkLength(demuxer, stream);
  return track;
}

void throwNoPicture(const Demuxer& demuxer) {
  if (countTracks(demuxer, AVMEDIA_TYPE_AUDIO) > 0) throw NotVideoError(demuxer.path(), kOnlySound);
  if (countTracks(demuxer, AVMEDIA_TYPE_SUBTITLE) > 0)
    throw NotVideoError(demuxer.path(), "not a video: it has only subtitles");
  throw FileError(demuxer.path(), "it has no picture track: its header may be damaged or cut short");
}

FileError tooLong(const std::string& path) {
  return {path, "too long: the limit is " + std::to_string(kMaxHours) + " hours"};
}

}  // namespace micc
