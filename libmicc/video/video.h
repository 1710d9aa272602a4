// What MICC knows of a video, apart from how it is decoded.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "libmicc/io/error.h"
#include "libmicc/video/image.h"

namespace micc {

// Larger input is refused. An 8K frame has 33 million pixels, and the largest phone camera 200 million.
constexpr int64_t kMaxVideoPixels = int64_t{8192} * 8192;
constexpr int64_t kMaxStillPixels = 250'000'000;
constexpr int kMaxHours = 240;

// The file is sound, but of another kind: audio alone, text, a playlist. Folder walks pass over it quietly.
class NotVideoError : public FileError {
 public:
  using FileError::FileError;
};

// The cause of that error for a sound file, where sound is not wanted.
constexpr const char* kOnlySound = "not a video: it has only sound";

// Called whenever reading or decoding makes progress, which may be on several threads at once.
using Heartbeat = std::function<void()>;

// Pixels in a thumbnail. It codes to under 1 kB, and still shows a person walk across a room.
constexpr int kThumbnailArea = 68 * 38;

// The thumbnail of a frame between keyframes that had to be decoded anyway.
struct Glimpse {
  double time = 0;
  Image picture;

  bool operator==(const Glimpse&) const = default;
};

struct Keyframe {
  double time = 0;  // seconds from the start of playback to this very frame
  Image picture;
  std::vector<Glimpse> glimpses = {};  // since the keyframe before; about three
  bool reduced = false;                // see Thinning
};

// For a reader that wants many keyframes, but most of them only as small pictures.
struct Thinning {
  enum class Use { kNone, kReduced, kWhole };
  // Asked once about each keyframe, in order, before it is decoded.
  std::function<Use(double time)> use = [](double) { return Use::kWhole; };
  int reduced_area = 0;
};

struct VideoFacts {
  double duration = 0;           // when the last picture that the file really holds ends; 0 for a still
  double declared_duration = 0;  // what its header claims, or 0
  int width = 0;                 // as a player shows it
  int height = 0;
  double frame_rate = 0;
  std::string codec;
  int64_t bit_rate = 0;  // of the picture alone, in bits a second
  int audio_tracks = 0;
  int subtitle_tracks = 0;
  bool still = false;
  std::string damage;  // why the file could be read only in part; empty if it is whole

  bool isSoundAlone() const { return codec.empty() && audio_tracks > 0; }
  bool operator==(const VideoFacts&) const = default;
};

struct KeyframeOptions {
  // Seconds between keyframes. A keyframe may lie off the grid where that saves decoding.
  double interval = 1.0;
  // Larger pictures are reduced to about this many pixels; 0 keeps their size.
  int area = 400 * 225;

  bool operator==(const KeyframeOptions&) const = default;
};

}  // namespace micc
