// From the verdicts on one reference to its match, whose stretches are the rows that the user sees.
#pragma once

#include <optional>
#include <vector>

#include "libmicc/search/verdict.h"

namespace micc {

// Whether a time lies in a span of a stretch, whose ends may be a little wrong.
inline bool nearlyCovers(const Span& span, double time) {
  constexpr double kEndSlack = 0.6;
  return time >= span.start - kEndSlack && time <= span.end + kEndSlack;
}

// Carries a copy on through footage that moves too fast for thumbnails of nearby instants to look alike. Each
// end moves over the query's keyframes whose best frame pair is a strong one on the copy's time map. It
// leaves alone what is no copy, is still, or is mirrored otherwise than the candidate.
void extendByFramePairs(Verdict& verdict, const Candidate& candidate, double reference_duration,
                        double query_duration);

// The verdicts on one reference that can become rows.
struct Verdicts {
  std::vector<Verdict> copies;
  std::optional<Verdict> best_other;  // of those that are no copy

  // Returns true if the verdict is a copy that adds to those known. It replaces those that it outdoes.
  bool add(const Verdict& verdict);
  // Drops each copy that ends before `query_time` and adds nothing to better ones in either video. A search
  // that had met the better ones first would not have looked at it.
  void dropExplained(double query_time);
  // The score of the best row, or -1 before any verdict.
  double bestScore() const;
};

// The copies, joined where one carries another on, or else the best of the rest.
Match matchOf(VideoId id, const Verdicts& verdicts, const VideoEntry& reference, const VideoEntry& query);

}  // namespace micc
