// A few seconds of every sound track of a file, on the kept file's clock.
#pragma once

#include <cstdint>
#include <deque>
#include <limits>
#include <map>
#include <tuple>
#include <vector>

#include "libmicc/proof/sound_proof.h"
#include "libmicc/video/resampler.h"

namespace micc {

// The samples of each channel.
using Waves = std::vector<std::vector<float>>;

// What a track holds in one format. Where the format changes, another SoundTrack goes on.
class SoundTrack {
 public:
  explicit SoundTrack(const SoundBlock& format)
      : number_(format.track), rate_(format.rate), bits_(format.bits), channels_(format.channels.size()) {}

  int number() const { return number_; }  // the container's
  int rate() const { return rate_; }
  int bits() const { return bits_; }  // 0 if it is lossy
  size_t channels() const { return channels_; }

  // These are of all that was read so far.
  double start() const { return timeOf(first_); }
  double end() const { return timeOf(end_); }
  double firstHeard() const { return first_heard_; }  // infinite while it is silent

  // When the first block held that ends after `time` starts; infinite if there is none.
  double nextTime(double time) const;
  // At a `rate` no lower than its own, where sample 0 is at time 0. What it does not hold is silence.
  Waves samples(int64_t first, size_t count, int rate);
  // How much later than the count of samples says a player plays this moment. Small gaps are closed up, since
  // no two files round them alike.
  double delayAt(double time) const;
  // What its coder spent between these times, leaving silence aside.
  double codedBits(double from, double to) const;

  // Where a block of this time would be put.
  double placeOf(double time) const { return time - delay_; }
  // False if the block goes back in time. It is then left out.
  bool append(SoundBlock block, double time);
  void forgetBefore(double time);

 private:
  struct Run {
    int64_t first = 0;
    int64_t end = 0;
    int64_t bytes = 0;
    double delay = 0;
    Waves waves;
  };

  std::deque<Run>::const_iterator runAfter(double time) const;
  double timeOf(int64_t sample) const { return static_cast<double>(sample) / rate_; }
  Waves heldSamples(int64_t first, size_t count) const;

  int number_;
  int rate_;
  int bits_;
  size_t channels_;
  int64_t first_ = 0;
  int64_t end_ = 0;
  double delay_ = 0;
  double first_heard_ = std::numeric_limits<double>::infinity();
  std::deque<Run> runs_;
  std::map<int, Resampler> resamplers_;  // by the rate that they give
};

class SoundTracks {
 public:
  // The container's number, the rate, the bits and the channels.
  using Key = std::tuple<int, int, int, size_t>;

  // Every sample of a copy must be looked at. Only those of the kept file that lie beside a copy's need be.
  enum class Role { kCopy, kKept };
  SoundTracks(SoundSource source, Role role) : source_(std::move(source)), role_(role) {}

  // Like SoundTrack::nextTime() for all tracks. It reads as far as it must.
  double nextTime(double time);
  // Reads on until this stretch is held, and forgets what lies before it.
  void hold(double from, double to);

  std::map<Key, SoundTrack>& all() { return tracks_; }
  bool decodable() const { return source_.decodable() && !strange_; }
  // Whether some sound came after its time had been dealt with.
  bool disordered() const { return disordered_; }

 private:
  void readPast(double time);
  void take(SoundBlock block);

  static constexpr double kLongAgo = -std::numeric_limits<double>::infinity();

  SoundSource source_;
  Role role_;
  std::map<Key, SoundTrack> tracks_;
  double from_ = kLongAgo;
  double done_ = kLongAgo;    // the end of the last stretch held
  double latest_ = kLongAgo;  // where the track that is furthest ahead ends
  bool ended_ = false;
  bool strange_ = false;
  bool disordered_ = false;
};

}  // namespace micc
