// Proofs in child processes, where a decoder that crashes or hangs costs one file.
#pragma once

#include <functional>
#include <optional>
#include <span>

#include "libmicc/io/error.h"
#include "proto/proof.pb.h"

namespace micc {

struct ProofOutcome {
  enum class Blame {
    kPassing,  // the fault says nothing about the file
    kFile,     // it cannot be read
    kDecoder,  // a crash or a hang
  };

  proto::ProofAnswer answer = {};
  std::optional<FileError> fault = {};  // names one of the job's files; there is then no answer
  Blame blame = Blame::kPassing;
};

// Runs `lanes` jobs at a time, and calls take(number of the job, outcome) on this thread as each ends.
// A job is given up after `timeout` seconds without progress. No other thread may be running.
void proveInChildren(std::span<const proto::ProofJob> jobs, size_t lanes, double timeout,
                     const std::function<void(size_t, const ProofOutcome&)>& take);

}  // namespace micc
