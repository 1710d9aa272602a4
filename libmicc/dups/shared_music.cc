#include "libmicc/dups/shared_music.h"

#include <map>

namespace micc {

void setSharedMusicApart(const std::vector<Content>& contents, Pairings& pairings, const Prover& prover) {
  // Recodes down to 32 kbit/s are at least this alike.
  constexpr double kRecodeLikeness = 0.7;
  std::map<ContentId, const Content*> by_id;
  for (const Content& content : contents) {
    if (content.facts.isSoundAlone() && pairings.contains(content.id)) by_id[content.id] = &content;
  }
  for (const auto& [id, own] : by_id) {
    for (auto& [other, pairing] : pairings.at(id)) {
      if (!by_id.contains(other) || !pairing.isWithinOther()) continue;
      if (pairing.kind == MatchKind::kDuplicate && other > id) continue;
      const FilePair pair{{*own}, {*by_id.at(other)}, &pairing};
      // Waveforms can be compared only at their own speed.
      if (pairing.longest().likeness >= kRecodeLikeness || changesSpeed(pairing.longest()) ||
          !canBeCompared(pair))
        continue;
      const std::optional<Comparison> found = prover(pair, ProofDepth::kWhole);
      if (!found || found->unlike_sound) pairing.kind = pairings.at(other).at(id).kind = MatchKind::kOverlap;
    }
  }
}

}  // namespace micc
