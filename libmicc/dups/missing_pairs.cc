#include "libmicc/dups/missing_pairs.h"

#include <algorithm>

namespace micc {
namespace {

// Both pairings are seen from the third video. Whether most of the copy lies where that also shows the head.
bool sharesMostWith(const Pairing& with_copy, double copy_seconds, const Pairing& with_head) {
  constexpr double kMost = 0.5;
  double shared = 0;
  bool meet = false;
  for (const SharedStretch& copy : with_copy.stretches) {
    for (const SharedStretch& head : with_head.stretches) {
      const double both = std::min(copy.own.end, head.own.end) - std::max(copy.own.start, head.own.start);
      meet |= both >= 0;
      if (both > 0) shared += both * copy.other.length() / copy.own.length();
    }
  }
  return meet && shared >= kMost * copy_seconds;
}

}  // namespace

std::set<ContentId> MissingPairs::ask(ContentId head, const ContentsById& among) {
  std::set<ContentId> missing;
  const auto partners = all_.find(head);
  if (partners == all_.end()) return missing;
  for (const auto& [third, unused] : partners->second) {
    const std::map<ContentId, Pairing>& of_third = all_.at(third);
    for (const auto& [copy, pairing] : of_third) {
      if (copy == head || partners->second.contains(copy) || !among.contains(copy)) continue;
      if (tried_.contains({copy, head}) || tried_.contains({head, copy})) continue;
      if (sharesMostWith(pairing, among.at(copy)->facts.duration, of_third.at(head))) missing.insert(copy);
    }
  }
  for (const ContentId copy : missing) asked_.emplace(copy, head);
  return missing;
}

}  // namespace micc
