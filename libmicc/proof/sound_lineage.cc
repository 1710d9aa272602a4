#include "libmicc/proof/sound_lineage.h"

#include <algorithm>
#include <cmath>

namespace micc {
namespace {

// Efficiency is the share of a coder's bits that an ideal one would need. For AAC, Opus, MP3, AC-3 and Vorbis
// it lies around the second of these, and can hardly pass the third.
constexpr double kLeastEfficiency = 0.52;
constexpr double kUsualEfficiency = 0.72;
constexpr double kMostEfficiency = 1;
// Synthetic sound, on which coders waste bits, comes down to this.
constexpr double kLeastConceivableEfficiency = 0.3;
// What a coder spends on describing its frames, whatever its bit rate.
constexpr double kSideBitsPerSecond = 10'000;
// Bit rates nearer than this are the same.
constexpr double kClearlyMoreBits = 1.05;
// Only a coder with bits to spare comes within 38 dB, and it no longer makes use of them all.
constexpr double kTransparentResidue = 1.6e-4;
// 55 dB.
constexpr double kInaudibleResidue = 3e-6;

}  // namespace

Lineage lineageOf(const SoundAccount& account) {
  const double shared = account.shared_bits;
  const double own = account.own_bits;
  const double kept = account.kept_bits;
  if (account.residue_share < kInaudibleResidue) return Lineage::kEqual;
  const bool own_has_more = own > kClearlyMoreBits * kept;
  const bool kept_has_more = kept > kClearlyMoreBits * own;
  if (account.residue_share < kTransparentResidue && std::isfinite(own))
    return own_has_more || account.kept_richer ? Lineage::kOwnChild : Lineage::kEither;

  const auto wastes = [&](double bits, double least) {
    return shared < least * std::max(bits / 2, bits - kSideBitsPerSecond * account.seconds);
  };
  const auto accounts = [&](double bits, double other_bits) {
    if (wastes(bits, kLeastEfficiency)) return false;
    if (std::isinf(other_bits)) return shared < kMostEfficiency * bits;
    // Of two that might, it is the one whose efficiency is nearer to the usual.
    const bool fewer_bits_fit = shared < kUsualEfficiency * std::sqrt(bits * other_bits);
    return fewer_bits_fit ? other_bits > kClearlyMoreBits * bits : bits > kClearlyMoreBits * other_bits;
  };
  if (accounts(own, kept) || (account.kept_richer && !wastes(own, kLeastEfficiency)))
    return Lineage::kOwnChild;
  if (accounts(kept, own) && !account.kept_richer && (!kept_has_more || shared > kMostEfficiency * own))
    return Lineage::kOwnParent;
  return wastes(own, kLeastConceivableEfficiency) ? Lineage::kUnknown : Lineage::kEither;
}

}  // namespace micc
