// All that the demuxer finds in a file, as plain values. Needs no FFmpeg.
#pragma once

#include <array>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "libmicc/video/byte_source.h"
#include "libmicc/video/video.h"

namespace micc {

// What a container says about a track or a packet, beside its tags.
struct SideData {
  enum class Kind { kSettings, kStereo, kProjection, kHdr, kDolby, kProfile, kAlpha, kLayout, kRole, kOther };
  Kind kind;
  // kHdr has the form of the SEI messages for a mastering display and for light levels.
  std::string bytes;
};

// The red, green, blue and white points as x and y, then the greatest and least luminance.
std::string masteringMessage(const std::array<double, 10>& values);

// Names and values.
using Tags = std::vector<std::pair<std::string, std::string>>;

struct TrackDescription {
  enum class Kind { kPicture, kSound, kSubtitles, kAttachment, kData };
  Kind kind = Kind::kData;
  int64_t id = 0;     // the container's
  std::string codec;  // by FFmpeg's name; "tmcd" for a time code
  std::string settings;
  std::string format;  // what a decoder is told beside the settings: the sample rate, say
  bool lossy = false;
  int channels = 0;
  int64_t plain_byte_rate = 0;  // of PCM
  std::vector<SideData> side_data;
  Tags labels;  // the tags by which a viewer chooses it: its language and its title
};

struct ContentPacket {
  int track = 0;
  std::string_view bytes;
  int64_t position = -1;
  double time = 0;  // on the clock of keyframes
  bool hidden = false;
  bool main_picture = false;
  std::vector<SideData> side_data;
  // If it is a subtitle in text: its events in the form of ASS.
  std::optional<std::vector<std::string>> events;
};

// How the main picture track is shown, as its container says or else its first frame.
struct PictureLook {
  double pixel_aspect = 1;
  std::array<int32_t, 6> geometry{};  // its size, and the matrix that turns it
  bool full_range = false;
  // The colour matrix, primaries and transfer curve, where they are stated.
  std::array<std::optional<int>, 3> colours{};
  enum class Fields { kUnstated, kProgressive, kTopFirst, kBottomFirst };
  Fields fields = Fields::kUnstated;
  bool pq = false;
  bool hlg = false;
  bool wide_gamut = false;
  bool hides_edges = false;  // the decoder crops more than it takes to fill its blocks
};

struct FileContent {
  std::string format;  // libavformat's first name for it
  std::map<int, TrackDescription> tracks;
  Tags tags;  // of the file and of its tracks, among them "spoken language" and "subtitle language"
  std::vector<std::pair<std::string, double>> chapters;  // by the file's own timestamps
  double origin = 0;                                     // the timestamp at which the clock starts
  PictureLook look;
  bool damaged = false;
};

// Decodes one frame at most. Throws FileError.
class ContentReader {
 public:
  ContentReader(std::shared_ptr<ByteSource> source, const Heartbeat& heartbeat);
  ~ContentReader();

  // Valid until the next call.
  std::optional<ContentPacket> next();
  // Has the track of each packet so far, and is complete after the last.
  const FileContent& content() const;

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace micc
