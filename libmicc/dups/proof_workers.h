// Proofs in worker processes, where a decoder that crashes or hangs costs one file.
#pragma once

#include <functional>
#include <optional>

#include "libmicc/dups/proof_plan.h"
#include "libmicc/io/work_limits.h"
#include "libmicc/video/worker.h"

namespace micc {

struct ProofOutcome {
  using Blame = JobFault::Blame;

  proto::ProofAnswer answer = {};
  std::optional<FileError> fault = {};  // names one of the job's files; there is then no answer
  Blame blame = Blame::kPassing;
};

// Calls take(number of the job, outcome) as each job ends, on one thread at a time, and never after it has
// thrown.
void proveInWorkers(const ProofPlan& plan, const WorkLimits& limits,
                    const std::function<void(size_t, const ProofOutcome&)>& take);

}  // namespace micc
