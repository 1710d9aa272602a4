#include "libmicc/dups/group_maker.h"

#include <algorithm>
#include <map>

namespace micc {
namespace {

// A file is checked against at most this many kept files, since each check decodes both.
constexpr size_t kMostStandIns = 4;

Pairing wholePairing(const Content& content) {
  const Span all = {0, content.facts.duration};
  return {MatchKind::kDuplicate, {{.own = all, .other = all, .score = 1}}};
}

class GroupMaker {
 public:
  GroupMaker(const Pairings& pairings, bool excerpts, const Prover& prover)
      : pairings_(pairings), excerpts_(excerpts), prover_(prover) {}

  DuplicateGroup make(const KeepChoice& head, const std::vector<const Content*>& members) {
    const Content& best = *head.best;
    std::string_view reason = head.reason;
    if (reason.empty())
      reason =
          best.files.size() > 1 ? orderOfEquals(best.first(), best.files[1]).reason : "contains the others";
    group_.push_back({best.first(), best.facts, true, std::string(reason)});
    kept_.push_back({best});
    addFiles(best, 1);
    for (const Content* member : bestFirst(members)) addFiles(*member, 0);
    return std::move(group_);
  }

 private:
  struct Ruled {
    FilePair pair;
    Ruling ruling;
  };

  Ruled rule(const ContentFile& own, const ContentFile& kept) const {
    const FilePair pair{own, kept, findPairing(pairings_, own.content.id, kept.content.id)};
    return {pair, ruleOn(pair, excerpts_, prover_)};
  }

  // Only a better copy can stand in for another, so those that come nearest to the head go first.
  std::vector<const Content*> bestFirst(const std::vector<const Content*>& members) const {
    std::map<const Content*, double> gains;
    for (const Content* member : members)
      gains[member] = rule({*member}, kept_[0]).ruling.comparison.value_or(Comparison()).picture.gain;
    std::vector<const Content*> ranking = rankCopies(members, pairings_);
    std::ranges::stable_sort(ranking, std::greater(), [&](const Content* member) { return gains[member]; });
    return ranking;
  }

  void addFiles(const Content& content, size_t first) {
    std::vector<const PlacedFile*> twins;  // its files that are kept
    if (first > 0) twins.push_back(&content.first());
    for (size_t number = first; number < content.files.size(); ++number) {
      const ContentFile own{content, content.files[number]};
      const Ruled ruled = twins.empty() ? besideOthers(own) : besideTwins(own, twins);
      group_.push_back(memberOf(ruled));
      if (ruled.ruling.fate != Ruling::Fate::kKept) continue;
      if (twins.empty()) kept_.push_back(own);
      twins.push_back(&own.placed);
    }
  }

  // A recode of a dub goes for the dub, though the head of the group is the original. A file that stays is
  // described beside the head.
  Ruled besideOthers(const ContentFile& own) const {
    Ruled beside_head = rule(own, kept_[0]);
    size_t tried = 1;
    for (size_t i = 1;
         i < kept_.size() && beside_head.ruling.fate == Ruling::Fate::kKept && tried < kMostStandIns; ++i) {
      const FilePair pair{own, kept_[i], findPairing(pairings_, own.content.id, kept_[i].content.id)};
      if (!canBeCompared(pair) || !pair.pairing->isWithinOther()) continue;
      ++tried;
      const std::optional<Comparison> sample = quickComparison(pair, prover_);
      if (!sample) return {pair, {Ruling::Fate::kWaiting, ""}};
      if (sample->picture.lead > 0 || (sample->picture.lead < 0 && !sample->picture.lesser)) continue;
      Ruled ruled = rule(own, kept_[i]);
      if (ruled.ruling.fate != Ruling::Fate::kKept) return ruled;
    }
    return beside_head;
  }

  // Deleting it must not take any kept file with it, and not only the one that stands in for it.
  Ruled besideTwins(const ContentFile& own, const std::vector<const PlacedFile*>& twins) const {
    const auto same = std::ranges::find_if(
        twins, [&](const PlacedFile* twin) { return mayBeOneFile(own.placed.place, twin->place); });
    if (same != twins.end()) return rule(own, {own.content, **same});
    for (size_t i = 0; i < std::min(twins.size(), kMostStandIns); ++i) {
      Ruled ruled = rule(own, {own.content, *twins[i]});
      if (ruled.ruling.fate != Ruling::Fate::kKept) return ruled;
    }
    return rule(own, {own.content, *twins[0]});
  }

  static GroupMember memberOf(const Ruled& ruled) {
    const auto& [pair, ruling] = ruled;
    GroupMember member{pair.own.placed,
                       pair.own.content.facts,
                       ruling.fate != Ruling::Fate::kRedundant,
                       ruling.reason,
                       pair.kept.placed.file.path,
                       !pair.pairing,
                       pair.pairing ? *pair.pairing : wholePairing(pair.own.content)};
    if (pair.pairing && ruling.comparison && ruling.comparison->foundAllFrames())
      member.pairing.stretches = {provedStretch(pair, *ruling.comparison)};
    return member;
  }

  const Pairings& pairings_;
  bool excerpts_;
  const Prover& prover_;
  DuplicateGroup group_;
  std::vector<ContentFile> kept_;  // one file of each content that stays
};

}  // namespace

DuplicateGroup makeGroup(const KeepChoice& head, const std::vector<const Content*>& members,
                         const Pairings& pairings, bool excerpts, const Prover& prover) {
  return GroupMaker(pairings, excerpts, prover).make(head, members);
}

SharedStretch provedStretch(const FilePair& pair, const Comparison& comparison) {
  const double length = pair.own.content.facts.duration;
  const auto inKept = [&](double time) {
    return std::clamp(time + comparison.offset, 0.0, pair.kept.content.facts.duration);
  };
  const SharedStretch& found = pair.pairing->longest();
  return {.own = {0, length},
          .other = {inKept(0), inKept(length)},
          .score = found.score,
          .edits = {.other_sound = found.edits.other_sound},
          .by = found.by};
}

}  // namespace micc
