#include "libmicc/dups/proof_workers.h"

#include <utility>

#include "libmicc/proof/proof.h"
#include "libmicc/video/worker_pool.h"

namespace micc {
namespace {

void serveProofs(Worker& worker) {
  worker.serve([&](const WorkerJob& job) {
    proto::ProofJob proof;
    proof.ParseFromString(job.details);
    // The pool allows fewer than were planned if memory is short.
    proof.set_threads(std::min(proof.threads(), threadCount()));
    worker.channel().send(runProof(proof, [&](const std::string& path) { worker.noteReading(path); }));
  });
}

ProofOutcome proveIn(WorkerPool& pool, const proto::ProofJob& proof) {
  WorkerJob job{{}, proof.SerializeAsString()};
  for (const proto::ProofJob::Copy& copy : proof.copies()) job.files.push_back(copy.path());
  job.files.push_back(proof.kept());
  ProofOutcome outcome;
  const std::optional<JobFault> fault = pool.run(job, [&](Channel& reply) { reply.next(outcome.answer); });
  if (!fault) return outcome;
  if (!fault->ended_worker) return {{}, fault->error, fault->blame};
  // Their decoders were at work in the same process.
  return {{},
          FileError(fault->error.path(), fault->error.cause() + ", while it was compared with its copies"),
          fault->blame};
}

}  // namespace

void proveInWorkers(const ProofPlan& plan, const WorkLimits& limits,
                    const std::function<void(size_t, const ProofOutcome&)>& take) {
  WorkerPool pool(serveProofs, limits, {}, plan.lanes);
  std::mutex mutex;
  bool thrown = false;
  pool.forEach(plan.jobs.size(), [&](size_t number) {
    const ProofOutcome outcome = proveIn(pool, plan.jobs[number]);
    const std::lock_guard lock(mutex);
    if (std::exchange(thrown, true)) return;
    take(number, outcome);
    thrown = false;
  });
}

}  // namespace micc
