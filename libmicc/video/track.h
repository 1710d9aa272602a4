// Choosing and describing picture tracks.
#pragma once

#include <string>

#include "libmicc/video/demuxer.h"

namespace micc {

// What decoders need to know of a picture track. Never changes, so threads can share it.
struct Track {
  std::string path;
  ParametersPtr parameters;
  AVRational sample_aspect = {0, 1};  // the container's, which overrules the pictures' own
  Orientation orientation;
  bool still = false;

  // 0 if the header does not say.
  int64_t pixels() const { return int64_t{parameters->width} * parameters->height; }
  int64_t maxPixels() const { return still ? kMaxStillPixels : kMaxVideoPixels; }
};

// How to read the timestamps of a track's packets.
struct TrackClock {
  double tick = 0;            // seconds
  double frame_duration = 0;  // for packets that state none
  bool absent = false;        // a raw stream: what timestamps there are, libav made up
  bool may_jump = false;      // files of this format can be joined with cat
};

// Without a stream, only what the format says.
TrackClock trackClock(const Demuxer& demuxer, AVStream* stream);

int countTracks(const Demuxer& demuxer, AVMediaType type);
const AVIndexEntry* lastIndexEntry(AVStream* stream);

// Not cover art or thumbnails.
bool isMovingPicture(const AVStream& stream);
// The one that a player would show, or null.
AVStream* mainPicture(const Demuxer& demuxer);
// Whether a track beside the main one is a video of its own, and not a poster, a layer or a rendition.
bool isFurtherPicture(const Demuxer& demuxer, const AVStream& stream);

// Throws FileError if it has no decoder or is past a limit.
std::shared_ptr<const Track> describeTrack(const Demuxer& demuxer, AVStream& stream);

// Says what the file has instead.
[[noreturn]] void throwNoPicture(const Demuxer& demuxer);

FileError tooLong(const std::string& path);

}  // namespace micc
