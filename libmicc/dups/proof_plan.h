// Turning questions about pairs of files into jobs, each of which reads one kept file once.
#pragma once

#include <cstdint>
#include <vector>

#include "libmicc/dups/ruling.h"
#include "proto/proof.pb.h"

namespace micc {

// What is asked of a copy and a kept file. A plain value, so it outlasts the round that asked it.
struct ProofQuestion {
  ProofQuestion(const FilePair& pair, ProofDepth asked_depth);

  ProofDepth depth;
  LibraryFile own;
  LibraryFile kept;
  VideoFacts own_facts;
  VideoFacts kept_facts;
  SharedStretch stretch;
};

struct ProofPlan {
  std::vector<proto::ProofJob> jobs;
  std::vector<std::vector<ProofQuestion>> questions;  // of each job, one for each copy
  int lanes = 1;                                      // how many jobs may run at once
};

// The jobs that run at once fit in `memory` bytes, unless a single pair does not. Questions about one kept
// file at one depth must follow each other.
ProofPlan planProofs(const std::vector<ProofQuestion>& questions, int64_t memory, int cores);

}  // namespace micc
