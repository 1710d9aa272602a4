#include "libmicc/search/trial.h"

#include "libmicc/search/sound_search.h"

namespace micc {

TrialResult runTrial(const Collection& collection, const Candidate& candidate, const Seed& seed,
                     const Filmstrip& reference, const Filmstrip& query, const Soundtrack& sound,
                     bool try_whole_picture, const SearchOptions& options) {
  std::vector<Evidence> attempts =
      gatherEvidence(candidate, seed, reference, query, try_whole_picture, options);
  bool read_all = false;
  if (reference.entry().sound.isUsable() && query.entry().sound.isUsable()) {
    read_all = addSoundSigns(attempts, Soundtrack(sound), collection, candidate.reference,
                             candidate.pairs[seed.pairs.front()].query_time, options);
  }
  Verdict verdict = judge(bestOf(attempts, options), options);
  extendByFramePairs(verdict, candidate, reference.duration(), query.duration());
  return {verdict, std::move(attempts), read_all};
}

}  // namespace micc
