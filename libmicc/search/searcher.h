// Finding the copies of a query among indexed videos. For each window of the query, a search has three
// parts, with plain values between them:
//
//   candidates.h        postings -> Candidate   which references share features with it, and at what offsets
//   evidence.h          Candidate -> Evidence   what the features and the pictures show about one offset
//   verdict.h, rows.h   Evidence -> Verdict -> Match
//
// verifier.h chooses the offsets that are worth evidence, and docs/search.md describes the method.
#pragma once

#include <optional>
#include <vector>

#include "libmicc/search/sound_search.h"
#include "libmicc/search/verifier.h"

namespace micc {

// Thread-safe. The answer does not depend on how the videos are shared out among the indexes.
class Searcher {
 public:
  // The indexes were all made with the vocabulary of `quantiser`, which must outlive the searcher.
  Searcher(std::vector<Index> indexes, const Quantiser& quantiser, const SearchOptions& options = {});

  const SearchContext& context() const { return context_; }

  // Best first. `observer` sees each trial of pictures,
  // and `listener` each of sound alone. By SearchBy::kAny a reference may have two matches, of which the one
  // by sound has only what the pictures do not show.
  std::vector<Match> search(const Query& query, const ReferenceFilter& wanted,
                            const TrialObserver& observer = {}, const HearingObserver& listener = {}) const;

  // The copies, or near misses, between a stored video and one reference. Comparing pictures is not
  // symmetric, so either video may play the query. If the longer one's search leaves no doubt, only its match
  // is given.
  struct BothWays {
    VideoId reference;
    std::optional<Match> forward;   // with the stored video as the query
    std::optional<Match> backward;  // with the reference as the query
    bool doubtful = false;          // neither direction settles whether they are copies
    bool backward_is_better = false;
    double area = 1;        // Stretch::area() of the best forward stretch, copy or not
    bool in_crowd = false;  // the stored video shows the scene of yet another, but not its footage
  };
  // `hits` are those of the video `id`, from a SelfJoin. `observer` sees the trials with it as the query.
  std::vector<BothWays> searchBothWays(VideoId id, const HitSource& hits, const ReferenceFilter& wanted,
                                       const TrialObserver& observer = {}) const;

 private:
  SearchContext context_;
};

}  // namespace micc
