#include "libmicc/dups/grouping.h"

#include <algorithm>
#include <set>
#include <tuple>

#include "libmicc/dups/group_maker.h"
#include "libmicc/dups/segments.h"

namespace micc {
namespace {

ContentsById contentsById(const std::vector<Content>& contents) {
  ContentsById by_id;
  for (const Content& content : contents) by_id[content.id] = &content;
  return by_id;
}

// Those of `among` that `content` is paired with in a way that `wanted` accepts, seen from their side.
template <typename Wanted>
std::vector<const Content*> partnersOf(const Content& content, const ContentsById& among,
                                       const Pairings& pairings, Wanted wanted) {
  std::vector<const Content*> found;
  const auto partners = pairings.find(content.id);
  if (partners == pairings.end()) return found;
  for (const auto& [id, pairing] : partners->second) {
    if (among.contains(id) && wanted(pairings.at(id).at(content.id))) found.push_back(among.at(id));
  }
  return found;
}

// Videos that are part of no other come first, and among them the longest.
std::vector<const Content*> wholesFirst(const ContentsById& contents, const Pairings& pairings) {
  std::vector<std::tuple<bool, double, std::string_view, const Content*>> order;
  const auto containsIt = [](const Pairing& pairing) { return pairing.kind == MatchKind::kContains; };
  for (const auto& [id, content] : contents) {
    order.emplace_back(!partnersOf(*content, contents, pairings, containsIt).empty(),
                       -content->facts.duration, content->first().file.path, content);
  }
  std::ranges::sort(order);
  std::vector<const Content*> sorted;
  sorted.reserve(order.size());
  for (const auto& entry : order) sorted.push_back(std::get<const Content*>(entry));
  return sorted;
}

bool mayBeWithin(const Content& own, const Content& other, const Pairing& pairing) {
  constexpr double kLeastMatchedShare = 0.5;
  constexpr double kFitSlack = 1;
  const SharedStretch& stretch = pairing.longest();
  double matched = 0;
  for (const SharedStretch& each : pairing.stretches) matched += each.own.length();
  return matched >= kLeastMatchedShare * own.facts.duration && stretch.offset() > -kFitSlack &&
         stretch.offset() + own.facts.duration < other.facts.duration + kFitSlack &&
         canBeCompared({{own}, {other}, &pairing});
}

void sortGroups(std::vector<DuplicateGroup>& groups) {
  std::ranges::sort(groups, {}, [](const DuplicateGroup& group) {
    return std::pair(std::string_view(group[0].placed.file.path),
                     group[0].of_segment ? group[0].pairing.longest().own.start : 0);
  });
}

DuplicateGroup groupOf(const Segment& segment, const ContentsById& contents, const Pairings& pairings) {
  DuplicateGroup group;
  for (const auto& [id, stretches] : segment.showings) {
    const bool is_head = id == segment.head;
    const Pairing* direct = findPairing(pairings, id, segment.head);
    group.push_back({.placed = contents.at(id)->first(),
                     .facts = contents.at(id)->facts,
                     .reason = is_head ? "shares footage with the others" : "shares footage",
                     .reference = is_head ? "" : contents.at(segment.head)->first().file.path,
                     .pairing = {direct ? direct->kind : MatchKind::kOverlap, stretches},
                     .of_segment = true});
  }
  std::ranges::sort(group, {}, [](const GroupMember& member) {
    return std::pair(!member.reference.empty(), std::string_view(member.placed.file.path));
  });
  return group;
}

}  // namespace

void completeOverlaps(const std::vector<Content>& contents, Pairings& pairings, const Prover& prover) {
  constexpr double kDuplicateShare = 0.9;
  const ContentsById all = contentsById(contents);
  const auto overlaps = [](const Pairing& pairing) { return pairing.kind == MatchKind::kOverlap; };
  for (const Content& other : contents) {
    for (const Content* own : partnersOf(other, all, pairings, overlaps)) {
      Pairing& pairing = pairings[own->id][other.id];
      if (!mayBeWithin(*own, other, pairing)) continue;
      const std::optional<Comparison> found = prover({{*own}, {other}, &pairing}, ProofDepth::kWhole);
      if (!found || !found->foundAllFrames()) continue;
      const bool as_long = own->facts.duration >= kDuplicateShare * other.facts.duration;
      pairing = {as_long ? MatchKind::kDuplicate : MatchKind::kExcerpt,
                 {provedStretch({{*own}, {other}, &pairing}, *found)}};
      pairings[other.id][own->id] = reversed(pairing);
    }
  }
}

std::vector<DuplicateGroup> groupCopies(const std::vector<Content>& contents, const Pairings& pairings,
                                        MissingPairs& missing, bool excerpts, const Prover& prover) {
  ContentsById left = contentsById(contents);
  const auto isDuplicate = [](const Pairing& pairing) { return pairing.kind == MatchKind::kDuplicate; };
  const auto isWithin = [](const Pairing& pairing) { return pairing.isWithinOther(); };
  // The videos that wait are set aside, or each of them would ask for its pairs with all the others.
  const auto lacksPairs = [&](const Content& content) {
    const std::set<ContentId> asked = missing.ask(content.id, left);
    if (asked.empty()) return false;
    for (const ContentId id : asked) left.erase(id);
    for (const Content* member : partnersOf(content, left, pairings, isWithin)) left.erase(member->id);
    left.erase(content.id);
    return true;
  };
  std::vector<DuplicateGroup> groups;
  for (const Content* seed : wholesFirst(left, pairings)) {
    if (!left.contains(seed->id) || lacksPairs(*seed)) continue;
    std::vector<const Content*> rivals = partnersOf(*seed, left, pairings, isDuplicate);
    rivals.push_back(seed);
    const KeepChoice head = chooseCopy(rivals, pairings, prover);
    if (lacksPairs(*head.best)) continue;
    const std::vector<const Content*> members = partnersOf(*head.best, left, pairings, isWithin);
    if (members.empty() && head.best->files.size() == 1) continue;
    left.erase(head.best->id);
    for (const Content* member : members) left.erase(member->id);
    if (head.sampled) groups.push_back(makeGroup(head, members, pairings, excerpts, prover));
  }
  sortGroups(groups);
  return groups;
}

std::vector<DuplicateGroup> groupOverlaps(const std::vector<Content>& contents, const Pairings& pairings,
                                          const std::vector<DuplicateGroup>& groups) {
  ContentsById left = contentsById(contents);
  std::map<ContentId, const DuplicateGroup*> group_of;
  for (const DuplicateGroup& group : groups) {
    for (const GroupMember& member : group) {
      const bool first_file = group_of.emplace(member.placed.file.content, &group).second;
      if (first_file && !member.keep) left.erase(member.placed.file.content);
    }
  }
  std::vector<ContentId> by_path;
  for (const auto& [id, content] : left) by_path.push_back(id);
  std::ranges::sort(by_path, {},
                    [&](ContentId id) { return std::string_view(left.at(id)->first().file.path); });
  std::vector<DuplicateGroup> overlaps;
  for (const Segment& segment : findSegments(by_path, pairings)) {
    const DuplicateGroup* shown = group_of[segment.head];
    const auto isShown = [&](const auto& showing) { return shown && group_of[showing.first] == shown; };
    if (!std::ranges::all_of(segment.showings, isShown)) overlaps.push_back(groupOf(segment, left, pairings));
  }
  sortGroups(overlaps);
  return overlaps;
}

}  // namespace micc
