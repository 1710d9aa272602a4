// One track of a copy beside one track of the kept file, a few seconds at a time.
#pragma once

#include <map>
#include <optional>

#include "libmicc/proof/sound_lineage.h"
#include "libmicc/proof/sound_mix.h"
#include "libmicc/proof/sound_residue.h"

namespace micc {

// A few seconds of the kept file's tracks, each copied and transformed once for all that are compared with
// it.
class SoundPiece {
 public:
  static constexpr double kSeconds = 3;
  // Tracks must hold this much more, before and after.
  static constexpr double kSecondsBefore = 0.5;
  static constexpr double kSecondsAfter = 1.5;

  // The frames that start from `start` on.
  SoundPiece(double start, std::map<int, SoundGrid>& grids) : start_(start), grids_(grids) {}

  double start() const { return start_; }
  SoundGrid& grid(int rate) { return grids_.try_emplace(rate, rate).first->second; }
  // Frame 0 starts at time 0.
  int64_t firstFrame(int rate) { return frameAfter(start_, rate); }
  int64_t endFrame(int rate) { return frameAfter(start_ + kSeconds, rate); }
  const Waves& waves(SoundTrack& track, int rate);
  const std::vector<Spectrogram>& spectrograms(SoundTrack& track, int rate);

 private:
  int64_t frameAfter(double time, int rate);

  double start_;
  std::map<int, SoundGrid>& grids_;
  std::map<std::pair<const SoundTrack*, int>, Waves> waves_;
  std::map<std::pair<const SoundTrack*, int>, std::vector<Spectrogram>> spectrograms_;
};

class TrackPair {
 public:
  TrackPair(SoundTrack& own, SoundTrack& kept)
      : own_(&own),
        kept_(&kept),
        rate_(std::max(own.rate(), kept.rate())),
        own_rounded_(own.bits() > 0 && kept.bits() > 0 && own.rate() == kept.rate()),
        kept_rounded_(own_rounded_) {}

  const SoundTrack& own() const { return *own_; }
  const SoundTrack& kept() const { return *kept_; }

  // Pieces come in order.
  void compare(SoundPiece& piece);
  // Whether something has been found already that the own track has, or that either has and the other lacks.
  bool differs() const { return residue_ && (unlike() || residue_->evidence().other_sound); }
  // Whether they are other sounds altogether, so that there is nothing more to learn.
  bool unlike() const { return residue_ && residue_->evidence().unlike; }

  // After the last piece.
  SoundFinding finish();

 private:
  bool hasEqualSamples(const Waves& own, const Waves& kept, int64_t first, int64_t end) const;
  // The first and the end of those of the piece's samples that the own track covers.
  std::pair<int64_t, int64_t> ownSamples(SoundPiece& piece) const;
  void align(SoundPiece& piece, const Waves& own);
  void compareSpectra(SoundPiece& piece, Waves own);

  SoundTrack* own_;
  SoundTrack* kept_;
  int rate_;
  // Both are lossless, and so far this one is the other at its own volume and depth.
  bool own_rounded_;
  bool kept_rounded_;
  int64_t lag_ = 0;           // samples from the own track's time to the kept one's
  double aligned_power_ = 0;  // of the piece that gave the lag
  bool had_equal_sound_ = false;
  bool shifted_ = false;
  Downmix downmix_;
  std::optional<SoundResidue> residue_;  // none while all samples are equal
  SoundAccount account_;
};

}  // namespace micc
