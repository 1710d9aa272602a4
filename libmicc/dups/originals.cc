#include "libmicc/dups/originals.h"

#include <algorithm>
#include <map>
#include <set>

namespace micc {
namespace {

// With less, the head is mostly other footage, which the dataset would lose.
constexpr double kLeastWrappedShare = 0.5;

bool isWrappedIn(const Content& inner, const Content& head, const Pairings& pairings, const Prover& prover) {
  const FilePair pair{{inner}, {head}, findPairing(pairings, inner.id, head.id)};
  if (!canBeCompared(pair) || pair.pairing->kind != MatchKind::kExcerpt ||
      inner.facts.duration < kLeastWrappedShare * head.facts.duration)
    return false;
  const Quality picture = prover(pair, ProofDepth::kWhole).value_or(Comparison()).picture;
  return picture.lead > 0 && !picture.maybe_filtered;
}

}  // namespace

void setPhotosApart(const std::vector<Content>& contents, Pairings& pairings) {
  std::set<ContentId> stills;
  for (const Content& content : contents) {
    if (content.facts.still) stills.insert(content.id);
  }
  for (auto& [own, partners] : pairings) {
    const bool still = stills.contains(own);
    std::erase_if(partners, [&](const auto& other) { return stills.contains(other.first) != still; });
  }
}

void putOriginalsFirst(std::vector<DuplicateGroup>& groups, const std::vector<Content>& contents,
                       const Pairings& pairings, const Prover& prover) {
  std::map<ContentId, const Content*> by_id;
  for (const Content& content : contents) by_id[content.id] = &content;
  const auto contentOf = [&](const GroupMember& member) { return by_id.at(member.placed.file.content); };
  for (DuplicateGroup& group : groups) {
    std::vector<const Content*> wrapped;
    for (const GroupMember& member : group) {
      if (!member.identical && isWrappedIn(*contentOf(member), *contentOf(group[0]), pairings, prover))
        wrapped.push_back(contentOf(member));
    }
    if (wrapped.empty()) continue;
    const Content* original = chooseCopy(wrapped, pairings, prover).best;
    std::iter_swap(group.begin(), std::ranges::find(group, original, contentOf));
  }
}

}  // namespace micc
