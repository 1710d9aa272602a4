#include "libmicc/dups/pairing.h"

#include <algorithm>
#include <cmath>
#include <tuple>

#include "libmicc/search/homography.h"

namespace micc {
namespace {

double bothLengths(const SharedStretch& stretch) { return stretch.own.length() + stretch.other.length(); }

}  // namespace

Pairing pairingOf(const Match& match) {
  Pairing pairing{match.kind, {}};
  for (const Stretch& stretch : match.stretches) {
    const auto [xx, xy, yx, yy] = Homography{stretch.transform}.jacobian({0.5, 0.5});
    pairing.stretches.push_back({stretch.query, stretch.reference, stretch.score, stretch.likeness,
                                 stretch.edits, std::hypot(xx, xy), std::hypot(yx, yy), stretch.by});
  }
  std::ranges::stable_sort(pairing.stretches, std::greater(), bothLengths);
  return pairing;
}

Pairing reversed(Pairing pairing) {
  if (pairing.kind == MatchKind::kExcerpt) {
    pairing.kind = MatchKind::kContains;
  } else if (pairing.kind == MatchKind::kContains) {
    pairing.kind = MatchKind::kExcerpt;
  }
  for (SharedStretch& stretch : pairing.stretches) {
    std::swap(stretch.own, stretch.other);
    std::swap(stretch.edits.cropped, stretch.edits.inset);
    stretch.other_width = 1 / stretch.other_width;
    stretch.other_height = 1 / stretch.other_height;
  }
  return pairing;
}

bool findsMore(const Pairing& first, const Pairing& second) {
  const auto worth = [](const Pairing& pairing) {
    const SharedStretch& stretch = pairing.longest();
    const bool whole = pairing.kind != MatchKind::kOverlap;
    return std::tuple(pairing.kind == MatchKind::kDuplicate, whole,
                      stretch.score * (whole ? 1 : bothLengths(stretch)));
  };
  return worth(first) > worth(second);
}

bool changesSpeed(const SharedStretch& stretch) {
  constexpr double kSlackSeconds = 0.6;
  constexpr double kSlackShare = 0.02;
  // Sound gives times that are this many times as exact.
  const double exactness = stretch.by == Basis::kSound ? 4 : 1;
  return exactness * std::abs(stretch.own.length() - stretch.other.length()) >
         kSlackSeconds + kSlackShare * bothLengths(stretch) / 2;
}

Pairings bothWays(const std::vector<PairingRow>& rows) {
  Pairings pairings;
  for (const auto& [query, reference, pairing] : rows) {
    const Pairing* opposite = findPairing(pairings, query, reference);
    if (opposite && !findsMore(pairing, *opposite)) continue;
    pairings[query][reference] = pairing;
    pairings[reference][query] = reversed(pairing);
  }
  return pairings;
}

const Pairing* findPairing(const Pairings& pairings, ContentId own, ContentId other) {
  const auto partners = pairings.find(own);
  if (partners == pairings.end()) return nullptr;
  const auto found = partners->second.find(other);
  return found == partners->second.end() ? nullptr : &found->second;
}

}  // namespace micc
