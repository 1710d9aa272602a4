// Trying a query's seeds on the nodes that have the references' thumbnails and peaks.
#pragma once

#include <mutex>
#include <optional>
#include <string>

#include "libmicc/cluster/procedure.h"
#include "libmicc/search/trial.h"

namespace micc {

// Thread-safe.
class RemoteTrials {
 public:
  // Both must outlive it.
  RemoteTrials(const SearchContext& context, const Query& query) : context_(context), query_(query) {}

  // As runTrial(), but its attempts are empty ones. nullopt if the trial is to be made here: the reference is
  // on this machine, the verdict takes more than its shard, or the query is so long that the few thumbnails
  // needed are less to send.
  std::optional<TrialResult> run(const Candidate& candidate, const Seed& seed, bool try_whole_picture) const;

 private:
  const SearchContext& context_;
  const Query& query_;
  mutable std::once_flag packing_;
  mutable std::string packed_;
  mutable uint64_t identity_ = 0;
};

Procedures trialProcedures();

}  // namespace micc
