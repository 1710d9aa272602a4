#include "libmicc/proof/sound_lineage.h"

#include <algorithm>
#include <cmath>

namespace micc {
namespace {

// Efficiency is the share of a coder's bits that an ideal one would need. For AAC, Opus, MP3, AC-3 and Vorbis
// it lies around the second of these, and can hardly pass the third.
constexpr double kLeastEfficiency = 0.52;
constexpr double kUsualEfficiency = 0.7;
constexpr double kMostEfficiency = 0.95;
// Synthetic sound, on which coders waste bits, comes down to this.
constexpr double kLeastConceivableEfficiency = 0.3;
// What a coder spends on describing its frames, whatever its bit rate.
constexpr double kSideBitsPerSecond = 10'000;
// Bit rates nearer than this are the same.
constexpr double kClearlyMoreBits = 1.05;
// Residues 40 and 55 dB below the sound.
constexpr double kTransparentResidue = 1e-4;
constexpr double kInaudibleResidue = 3e-6;

}  // namespace

SoundLineage lineageOf(const SoundAccount& account) {
  const double own = account.own_bits;
  const double kept = account.kept_bits;
  if (account.residue_share < kInaudibleResidue && !std::isfinite(kept)) return SoundLineage::kEqual;
  const auto wastes = [&](double bits, double least) {
    return account.shared_bits < least * std::max(bits / 2, bits - kSideBitsPerSecond * account.seconds);
  };
  const auto too_few = [&](double bits) { return account.joint_bits > kMostEfficiency * bits; };
  const auto is_child = [&](double bits, double other_bits) {
    // A lossless track may be a lossy recode that was decoded, and its bits do not tell. That asks for more.
    if (wastes(bits, std::isfinite(other_bits) ? kLeastEfficiency : kUsualEfficiency)) return false;
    if (bits > kClearlyMoreBits * other_bits) return too_few(other_bits);
    // Where both might be, its efficiency must be the nearer to the usual.
    return !too_few(bits) && other_bits > kClearlyMoreBits * bits &&
           account.joint_bits < kUsualEfficiency * std::sqrt(bits * other_bits);
  };
  if (account.residue_share < kTransparentResidue && std::isfinite(kept)) {
    // A coder that meets its own steps again comes this near with few bits, so here bits cannot condemn a
    // track.
    if (account.kept_richer) return SoundLineage::kOwnChild;
    return is_child(kept, own) && too_few(own) ? SoundLineage::kOwnParent : SoundLineage::kEither;
  }
  if (is_child(own, kept) || (account.kept_richer && !wastes(own, kLeastEfficiency)))
    return SoundLineage::kOwnChild;
  if (is_child(kept, own) && !account.kept_richer) return SoundLineage::kOwnParent;
  return wastes(own, kLeastConceivableEfficiency) ? SoundLineage::kUnknown : SoundLineage::kEither;
}

}  // namespace micc
