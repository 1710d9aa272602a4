// The work of micc-dups as tasks for the nodes. Each function gives what its namesake gives on one machine.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "libmicc/dups/file_search.h"
#include "libmicc/dups/photo_look.h"
#include "libmicc/dups/proof_workers.h"
#include "libmicc/library/library.h"

namespace micc {

class NodeComparer {
 public:
  // Every task reads the lists of all segments, so those on this machine are staged on every node.
  NodeComparer(const Library& library, const SearchScope& scope, const WorkLimits& limits);
  ~NodeComparer();

  int cores() const;

  // As StoredSearch. A holder of each query's segment searches for it.
  std::vector<std::vector<Searcher::BothWays>> searchStored(std::span<const JoinQuery> queries,
                                                            const Collection& collection) const;
  std::vector<FileMatches> searchFiles(const std::vector<FileSearch>& searches) const;
  void comparePhotos(std::vector<PhotoPair>& pairs) const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

// What planProofs() is to be told for proveOnNodes().
constexpr int kCoresPerProofTask = 4;

// As proveInWorkers().
void proveOnNodes(const ProofPlan& plan, const WorkLimits& limits,
                  const std::function<void(size_t, const ProofOutcome&)>& take);

Procedures duplicateProcedures();

}  // namespace micc
