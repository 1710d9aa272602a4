// From a file's timestamps, which may start anywhere, jump or be absent, to seconds of playback.
// The picture of a programme sets the clock, and its other tracks follow.
#pragma once

#include <cmath>
#include <map>
#include <optional>
#include <span>
#include <vector>

#include "libmicc/video/bitstream.h"

namespace micc {

class Clock {
 public:
  // Playback of this programme begins at `start`.
  Clock(const TrackClock& clock, double start)
      : clock_(clock), start_(start), first_time_(start), last_time_(start) {}

  // For a picture track that was not known at first.
  void setPicture(const TrackClock& clock) { clock_ = clock; }

  // First step, for each frame as it is read: closes jumps. Sets stated_time, decode_time and duration.
  void stamp(CodedFrame& frame);

  // Second step, for a run of frames that are also shown together: sets time.
  void place(std::span<CodedFrame> frames, std::optional<double> sound_start);

  // The time of a packet that is not part of a frame. Each track's packets must come in order, after the
  // frames around them have been stamped and the origin is known.
  std::optional<double> timeOf(const AVPacket& packet, const AVStream& stream);

  // Where playback begins, in seconds of the file's timestamps. The first place() chooses it.
  std::optional<double> origin() const { return origin_; }
  void setOrigin(double origin) { origin_ = origin; }

  // About so many seconds of frames have been passed over unseen, which is no join.
  void passOver(double seconds) { passed_over_ = seconds; }

  // The picture's timestamp at a time to come, if the frames on the way can be passed over unseen.
  std::optional<int64_t> timestampAt(double time) const;

  // Of the frames placed so far, without those that are hidden or broken.
  double start() const { return first_time_; }
  double end() const { return last_time_ + last_duration_; }
  double lastTime() const { return last_time_; }
  int64_t frames() const { return frames_; }

 private:
  // From one join to the next.
  struct Part {
    int64_t position = -1;  // in the file
    double offset = 0;
    double start = INFINITY;  // with the offset added
    double end = -INFINITY;

    // Whether the picture has this timestamp here, or nearly.
    bool holds(double timestamp) const;
  };

  struct Follower {
    int64_t position = 0;
    int part = -1;
    double offset = 0;
    std::optional<double> next;  // where its last packet ended, with the offset added
  };

  void follow(Follower& track, double timestamp, bool sound) const;
  std::optional<double> seconds(int64_t timestamp) const;
  void closeJump(const CodedFrame& frame, std::optional<double> shown, std::optional<double> decoded);
  void inferTimes(std::span<CodedFrame> frames);
  void chooseOrigin(std::span<const CodedFrame> frames, std::optional<double> sound_start);

  TrackClock clock_;
  double start_;
  double offset_ = 0;  // added to the file's timestamps
  std::vector<Part> parts_ = std::vector<Part>(1);
  std::map<int, Follower> followers_;
  int64_t position_ = 0;
  bool last_stated_ = true;  // whether the last frame had a time of showing
  bool all_stated_ = true;
  bool stamped_any_ = false;
  bool met_timestamp_ = false;
  double next_decode_time_ = 0;
  double passed_over_ = 0;  // since the last frame that had a timestamp
  std::optional<double> latest_stated_;
  double delay_ = 0;  // from decoding to showing
  std::optional<double> origin_;
  double first_time_;
  double last_time_;
  double last_duration_ = 0;
  int64_t frames_ = 0;
};

}  // namespace micc
