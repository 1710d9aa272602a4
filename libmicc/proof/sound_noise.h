// Telling a coder's noise from other sound, in a few seconds of what is left when one sound is taken from
// another.
#pragma once

#include <span>
#include <vector>

#include "libmicc/proof/sound_spectra.h"

namespace micc {

// One channel of both sounds, at the same volume.
struct ResidueTiles {
  BandTable own;
  BandTable kept;
  BandTable residue;
};

// What the channels of a window have in common.
struct ResidueSetting {
  Eigen::Index voice_bands = 0;     // those in which a voice is strongest
  Eigen::Index waveform_bands = 0;  // above these, coders may keep only the power of each band
  // The frames that are not at the edge of either track. Outside them, only what the own sound has more
  // counts.
  Eigen::Index first_inner = 0;
  Eigen::Index end_inner = 0;
  Eigen::Index smear =
      0;  // frames to either side over which a coder with a low sample rate spreads its noise
  BandTable all_channels;  // the power that both sounds have; zero for mono
  float silence = 0;       // a band's power that counts for nothing
  bool noiseless = false;  // no coder came between them
};

// These give each frame a weight of evidence. The first is for what no coder leaves, in any band.
Eigen::ArrayXf plainEvidence(const ResidueTiles& channel, const ResidueSetting& setting);
// For what this coder does not leave: a sound that comes and goes, even if it is no louder than the noise.
Eigen::ArrayXf faintEvidence(const ResidueTiles& channel, const ResidueSetting& setting);
// One that never pauses, such as a hum, would pass for that coder's noise. But it stands out from the next
// bands.
bool hasSteadySound(const ResidueTiles& channel, const ResidueSetting& setting, const Eigen::ArrayXf& widths);

// Whether a mean spectrum has bands that another lacks.
bool hasMoreBands(const Eigen::ArrayXf& powers, const Eigen::ArrayXf& others, float silence);

inline Eigen::ArrayXf sumsOfBands(const Eigen::Ref<const BandTable>& table) {
  return table.matrix() * Eigen::VectorXf::Ones(table.cols());
}

}  // namespace micc
