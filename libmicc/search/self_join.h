// Looking the features of stored videos up among each other. It goes through the inverted file word by word,
// so each list is read once for all the videos, and no video's postings have to be gathered.
#pragma once

#include <span>
#include <vector>

#include "libmicc/io/spool.h"
#include "libmicc/search/join_plan.h"

namespace micc {

// Each feature keeps only its few nearest, and among equals the earliest. So a video with hundreds of copies
// meets the first few of them, and the work grows only with the number of features.
class SelfJoin {
 public:
  // `queries` are in order of video. Videos that are not `live` are never hit. Hits beyond `memory` go to a
  // scratch file. `elsewhere` is as for JoinPlan.
  SelfJoin(const SearchContext& context, std::span<const JoinQuery> queries, const ReferenceFilter& live,
           size_t memory, std::span<const VideoId> elsewhere = {});

  // For one of the queries, by its number. It is thread-safe, and must not outlive this.
  HitSource hitsOf(size_t query) const;

 private:
  std::vector<uint32_t> first_keyframes_ = {0};  // of each query, counted through them all
  Spool hits_;                                   // a record for each of those keyframes
};

}  // namespace micc
