// What is left when one sound is taken from another, and whether a coder could have left it.
#pragma once

#include <optional>
#include <vector>

#include "libmicc/proof/sound_noise.h"

namespace micc {

struct SoundEvidence {
  std::optional<double> other_sound;  // when either first has something that is no coding noise
  bool unlike = false;                // for seconds on end, they are not the same waveform
  bool own_wider = false;             // in what tells left from right
  bool own_more_bands = false;
  bool kept_more_bands = false;
  // The bits that an ideal coder needs to come as close to the one as the other does.
  double shared_bits = 0;
  double joint_bits = 0;     // fewer, if it may code the sum and difference of left and right
  double residue_share = 0;  // of the power, where coders keep the waveform
};

// Takes the tiles of two aligned sounds in order, and holds a few seconds of them.
class SoundResidue {
 public:
  struct Frame {
    double time = 0;
    // Near the end of either track, only what the own one has more can count.
    bool at_edge = false;
  };

  SoundResidue(const SoundGrid& grid, size_t channels, int lower_rate);

  void add(const std::vector<SoundTiles>& tiles, const std::vector<Frame>& frames);
  // Some seconds had equal samples, so there is no coder whose noise could explain anything.
  void expectNoNoise() { noiseless_ = true; }
  // Judges what it still holds.
  void finish();

  const SoundEvidence& evidence() const { return evidence_; }

 private:
  // Sums the evidence of frames, less what chance gives (Page's cumulative sum).
  struct Suspicion {
    float plain = 0;
    float faint = 0;
  };

  void judge(Eigen::Index count, bool last);
  std::vector<ResidueTiles> fitted(Eigen::Index count, Eigen::Index held);
  void measure(const std::vector<ResidueTiles>& powers, Eigen::Index count);
  void weigh(const std::vector<ResidueTiles>& powers, Eigen::Index count);
  void noteOtherSound(double time);
  // The power of a band that counts for nothing.
  float silence() const;

  Eigen::ArrayXf widths_;
  Eigen::Index voice_bands_;
  Eigen::Index waveform_bands_;
  Eigen::Index smear_;
  size_t channels_;
  std::vector<SoundTiles> tiles_;
  std::vector<Frame> frames_;
  Eigen::Index judged_ = 0;  // of the frames held, which stay as context
  bool noiseless_ = false;
  std::vector<Suspicion> suspicions_;
  float most_faint_ = 0;
  double most_faint_time_ = 0;
  // Sums over all frames so far, by band.
  Eigen::ArrayXd own_sums_;
  Eigen::ArrayXd kept_sums_;
  Eigen::ArrayXd real_sums_;
  Eigen::ArrayXd imaginary_sums_;
  double residue_sum_ = 0;
  double frame_count_ = 0;
  SoundEvidence evidence_;
};

}  // namespace micc
