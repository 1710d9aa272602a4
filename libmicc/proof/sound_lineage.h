// Which of two lossy tracks of the same sound was coded from the other.
//
// The residue between them is the noise of the child's coder, and a coder buys less noise with more bits at a
// rate that differs little between codecs. So the child is the one whose bits account for the residue. Bits
// that were spent later, on a sound that was already poor, account for nothing.
#pragma once

namespace micc {

struct SoundAccount {
  double shared_bits = 0;    // as in SoundEvidence
  double joint_bits = 0;     // likewise
  double residue_share = 0;  // likewise
  double seconds = 0;
  // What each coder spent in that time. Infinite for a lossless one, which leaves no noise.
  double own_bits = 0;
  double kept_bits = 0;
  // The kept track has bands or channels that cannot have come from the own one.
  bool kept_richer = false;
};

enum class SoundLineage {
  kEqual,     // the kept track is lossless, and the residue far below hearing
  kOwnChild,  // the own coder accounts for the residue
  kEither,    // it might, but so might the other
  kOwnParent,
  kUnknown,  // it does not, and the other does not either
};

SoundLineage lineageOf(const SoundAccount& account);

}  // namespace micc
