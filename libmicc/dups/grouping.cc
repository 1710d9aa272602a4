#include "libmicc/dups/grouping.h"

#include <algorithm>
#include <set>
#include <tuple>

#include "libmicc/dups/keep_choice.h"

namespace micc {
namespace {

// A file is checked against at most this many kept files, since each check decodes both.
constexpr size_t kMostStandIns = 4;

constexpr std::string_view kOtherSpeed = "it plays at another speed";

using HoldingsById = std::map<ContentId, const Holding*>;

HoldingsById holdingsById(const std::vector<Holding>& holdings) {
  HoldingsById by_id;
  for (const Holding& holding : holdings) by_id[holding.content] = &holding;
  return by_id;
}

// Those of `among` that `holding` is paired with in a way that `wanted` accepts, seen from their side.
template <typename Wanted>
std::vector<const Holding*> partnersOf(const Holding& holding, const HoldingsById& among,
                                       const Pairings& pairings, Wanted wanted) {
  std::vector<const Holding*> found;
  const auto partners = pairings.find(holding.content);
  if (partners == pairings.end()) return found;
  for (const auto& [content, pairing] : partners->second) {
    if (among.contains(content) && wanted(pairings.at(content).at(holding.content)))
      found.push_back(among.at(content));
  }
  return found;
}

// Videos that are part of no other come first, and among them the longest.
std::vector<const Holding*> wholesFirst(const HoldingsById& holdings, const Pairings& pairings) {
  std::vector<std::tuple<bool, double, std::string_view, const Holding*>> order;
  const auto containsIt = [](const Pairing& pairing) { return pairing.kind == MatchKind::kContains; };
  for (const auto& [content, holding] : holdings) {
    order.emplace_back(!partnersOf(*holding, holdings, pairings, containsIt).empty(),
                       -holding->facts.duration, holding->first().file.path, holding);
  }
  std::ranges::sort(order);
  std::vector<const Holding*> sorted;
  sorted.reserve(order.size());
  for (const auto& entry : order) sorted.push_back(std::get<const Holding*>(entry));
  return sorted;
}

// Why a file stays, whatever it shows. Empty if nothing speaks against deleting it, as in the next.
std::string fileObstacle(const HeldFile& own, const HeldFile& kept) {
  if (!own.isPresent()) return "it is offline";
  if (!kept.isPresent()) return "the other copy is offline";
  if (own.is_link) return "it is a link to a file elsewhere";
  if (own.linked_to) return "a link leads to it";
  if (own.preference > kept.preference) return "it is in a preferred folder";
  return placeObstacle(own.place, kept.place, own.file.content == kept.file.content);
}

// What the search saw.
std::string_view editOf(const VideoFacts& own, const VideoFacts& kept, const SharedStretch& stretch) {
  if (stretch.edits.mirrored) return "it is mirrored";
  if (stretch.edits.rotated) return "it is turned";
  if (stretch.edits.inset) return "it shows more around the picture";
  if (stretch.edits.cropped) return "it shows part of the picture";
  if (isSqueezed(own, kept, stretch)) return "its picture has another shape";
  if (changesSpeed(stretch)) return kOtherSpeed;
  return {};
}

// On plain or slow footage the search can see an edit that is not there. Between files of one shape, the
// close check has the last word.
std::string_view pictureObstacle(const VideoFacts& own, const VideoFacts& kept,
                                 const SharedStretch& stretch) {
  constexpr double kSameShape = 0.98;
  if (own.still || kept.still) return "it is a still image";
  const double wider = (1.0 * own.width / own.height) / (1.0 * kept.width / kept.height);
  const double fit = std::min(wider, 1 / wider);
  // Black bars add pixels, but no resolution.
  const double fill = std::clamp(stretch.other_width * stretch.other_height, fit, 1.0);
  const bool finer = hasClearlyMorePixels(fill * own.width * own.height, 1.0 * kept.width * kept.height);
  const std::string_view edit = editOf(own, kept, stretch);
  if (!edit.empty() && (finer || fit < kSameShape || stretch.edits.mirrored)) return edit;
  return finer ? "it has a higher resolution" : "";
}

// The close check allows each frame some slack in time, so it would miss these in a short or still video.
std::string_view lengthObstacle(const Holding& own, const Holding& kept, const Pairing& pairing) {
  constexpr double kLengthSlack = 0.5;
  const bool longer = own.facts.duration - own.blank_seconds > kept.facts.duration + kLengthSlack;
  if (changesSpeed(pairing.longest()) && (longer || pairing.kind == MatchKind::kDuplicate))
    return kOtherSpeed;
  return longer ? "it is longer" : "";
}

// What the close check has proved: all of it, unedited.
SharedStretch plainStretch(const Holding& own, const Holding& kept, const SharedStretch& found) {
  const auto inKept = [&](double time) {
    return std::clamp(time + found.offset(), 0.0, kept.facts.duration);
  };
  return {{0, own.facts.duration}, {inKept(0), inKept(own.facts.duration)}, found.score};
}

Pairing wholePairing(const Holding& holding) {
  const Span all = {0, holding.facts.duration};
  return {MatchKind::kDuplicate, {{.own = all, .other = all, .score = 1}}};
}

class GroupMaker {
 public:
  GroupMaker(const Pairings& pairings, const DeletionJudge& judge) : pairings_(pairings), judge_(judge) {}

  DuplicateGroup make(const KeepChoice& head, const std::vector<const Holding*>& members) {
    std::string_view reason = head.reason;
    if (reason.empty()) reason = members.empty() ? reasonForFirstFile(*head.best) : "contains the others";
    group_.push_back({head.best->first(), head.best->facts, true, std::string(reason)});
    keep(*head.best);
    for (const Holding* member : rankCopies(members, pairings_)) add(*member);
    return std::move(group_);
  }

 private:
  struct Ruling {
    GroupMember member;
    bool settled = true;
  };

  Ruling rule(const Holding& holding, const HeldFile& file, const Holding& kept) const {
    const Pairing* pairing = findPairing(pairings_, holding.content, kept.content);
    GroupMember member{file,
                       holding.facts,
                       true,
                       "",
                       kept.first().file.path,
                       !pairing,
                       pairing ? *pairing : wholePairing(holding)};
    member.reason = fileObstacle(file, kept.first());
    if (member.reason.empty() && pairing)
      member.reason = pictureObstacle(holding.facts, kept.facts, pairing->longest());
    if (member.reason.empty() && pairing) member.reason = lengthObstacle(holding, kept, *pairing);
    if (!member.reason.empty()) return {member};
    const std::optional<Loss> loss = judge_({holding, file, kept, pairing});
    member.keep = !loss || *loss;
    if (member.keep) {
      member.reason = editOf(holding.facts, kept.facts, member.pairing.longest());
      if (member.reason.empty()) member.reason = describeLoss(loss.value_or(Loss{LossKind::kUnreadable}));
    } else {
      member.reason = pairing ? "all of it is in the kept file" : "same bytes as the kept file";
      member.pairing.stretches = {plainStretch(holding, kept, member.pairing.longest())};
    }
    return {member, loss.has_value()};
  }

  // Its first file is in the group already.
  void keep(const Holding& holding) {
    kept_.push_back(&holding);
    addOtherFiles(holding, holding);
  }

  void addOtherFiles(const Holding& holding, const Holding& kept) {
    for (size_t i = 1; i < holding.files.size(); ++i)
      group_.push_back(rule(holding, holding.files[i], kept).member);
  }

  // A recode of a dub goes for the dub, though the head of the group is the original. A file that stays is
  // described beside the head.
  void add(const Holding& holding) {
    std::optional<GroupMember> beside_head;
    size_t tried = 0;
    for (const Holding* kept : kept_) {
      const Pairing* pairing = findPairing(pairings_, holding.content, kept->content);
      if (!pairing || !pairing->isWithinOther()) continue;
      Ruling ruling = rule(holding, holding.first(), *kept);
      if (!ruling.settled || !ruling.member.keep) {
        group_.push_back(std::move(ruling.member));
        addOtherFiles(holding, *kept);
        return;
      }
      if (!beside_head) beside_head = std::move(ruling.member);
      tried += pictureObstacle(holding.facts, kept->facts, pairing->longest()).empty();
      if (tried == kMostStandIns) break;
    }
    if (beside_head) group_.push_back(std::move(*beside_head));
    keep(holding);
  }

  const Pairings& pairings_;
  const DeletionJudge& judge_;
  DuplicateGroup group_;
  std::vector<const Holding*> kept_;
};

bool mayBeWithin(const Holding& own, const Holding& other, const Pairing& pairing) {
  constexpr double kLeastMatchedShare = 0.5;
  constexpr double kFitSlack = 1;
  const SharedStretch& stretch = pairing.longest();
  double matched = 0;
  for (const SharedStretch& each : pairing.stretches) matched += each.own.length();
  return own.first().isPresent() && other.first().isPresent() &&
         matched >= kLeastMatchedShare * own.facts.duration && stretch.offset() > -kFitSlack &&
         stretch.offset() + own.facts.duration < other.facts.duration + kFitSlack &&
         pictureObstacle(own.facts, other.facts, stretch).empty();
}

void sortGroups(std::vector<DuplicateGroup>& groups) {
  std::ranges::sort(groups, {},
                    [](const DuplicateGroup& group) { return std::string_view(group[0].held.file.path); });
}

}  // namespace

void completeOverlaps(const std::vector<Holding>& holdings, Pairings& pairings, const DeletionJudge& judge) {
  constexpr double kDuplicateShare = 0.9;
  const HoldingsById all = holdingsById(holdings);
  const auto overlaps = [](const Pairing& pairing) { return pairing.kind == MatchKind::kOverlap; };
  for (const Holding& other : holdings) {
    for (const Holding* own : partnersOf(other, all, pairings, overlaps)) {
      Pairing& pairing = pairings[own->content][other.content];
      if (!mayBeWithin(*own, other, pairing)) continue;
      const std::optional<Loss> loss = judge({*own, own->first(), other, &pairing});
      if (!loss || !loss->foundAllFrames()) continue;
      const bool as_long = own->facts.duration >= kDuplicateShare * other.facts.duration;
      pairing = {as_long ? MatchKind::kDuplicate : MatchKind::kExcerpt,
                 {plainStretch(*own, other, pairing.longest())}};
      pairings[other.content][own->content] = reversed(pairing);
    }
  }
}

std::vector<DuplicateGroup> groupCopies(const std::vector<Holding>& holdings, const Pairings& pairings,
                                        const DeletionJudge& judge) {
  HoldingsById left = holdingsById(holdings);
  const auto isDuplicate = [](const Pairing& pairing) { return pairing.kind == MatchKind::kDuplicate; };
  const auto isWithin = [](const Pairing& pairing) { return pairing.isWithinOther(); };
  std::vector<DuplicateGroup> groups;
  for (const Holding* seed : wholesFirst(left, pairings)) {
    if (!left.contains(seed->content)) continue;
    std::vector<const Holding*> rivals = partnersOf(*seed, left, pairings, isDuplicate);
    rivals.push_back(seed);
    const KeepChoice head = chooseCopy(rivals, pairings);
    const std::vector<const Holding*> members = partnersOf(*head.best, left, pairings, isWithin);
    if (members.empty() && head.best->files.size() == 1) continue;
    left.erase(head.best->content);
    for (const Holding* member : members) left.erase(member->content);
    groups.push_back(GroupMaker(pairings, judge).make(head, members));
  }
  sortGroups(groups);
  return groups;
}

std::vector<DuplicateGroup> groupOverlaps(const std::vector<Holding>& holdings, const Pairings& pairings,
                                          const std::vector<DuplicateGroup>& groups) {
  HoldingsById left = holdingsById(holdings);
  std::map<ContentId, const DuplicateGroup*> group_of;
  for (const DuplicateGroup& group : groups) {
    for (const GroupMember& member : group) {
      const bool first_file = group_of.emplace(member.held.file.content, &group).second;
      if (first_file && !member.keep) left.erase(member.held.file.content);
    }
  }
  std::vector<DuplicateGroup> overlaps;
  for (const Holding* head : wholesFirst(left, pairings)) {
    left.erase(head->content);
    DuplicateGroup group = {{head->first(), head->facts, true, "shares footage with the others"}};
    for (const Holding* other :
         rankCopies(partnersOf(*head, left, pairings, [](const Pairing&) { return true; }), pairings)) {
      if (group_of[head->content] && group_of[head->content] == group_of[other->content]) continue;
      group.push_back({other->first(), other->facts, true, "shares footage", head->first().file.path, false,
                       pairings.at(other->content).at(head->content)});
    }
    if (group.size() > 1) overlaps.push_back(std::move(group));
  }
  sortGroups(overlaps);
  return overlaps;
}

}  // namespace micc
