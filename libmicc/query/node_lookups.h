// Finding the neighbours of some queries' features on other machines, each of which searches a shard.
#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "libmicc/cluster/job.h"
#include "libmicc/io/records.h"
#include "libmicc/search/lookup.h"

namespace micc {

class NodeLookups {
 public:
  // Runs the job, and keeps its outputs on disk. `files` hold the context's indexes, in order.
  NodeLookups(Cluster& cluster, std::span<const Query* const> queries, const SearchContext& context,
              const std::vector<std::string>& files);

  // For one search for one of those queries. Thread-safe. The source must not outlive this.
  NeighbourhoodSource sourceFor(const Query& query) const;

 private:
  // What one task has found in its shard.
  struct ShardAnswers {
    SeekableStream stream;
    std::vector<uint64_t> offsets;  // for each batch of each query
    uint64_t keyframes = 0;
  };

  ShardAnswers openAnswers(const std::string& path) const;
  Neighbourhood answer(size_t batch) const;

  SearchOptions options_;
  size_t batches_ = 0;
  std::map<const Query*, size_t> first_batches_;
  std::map<size_t, ShardAnswers> answers_;  // by the number of the shard's first file
};

// The node's side: `micc-task lookup`. The caller then commits the output.
void runLookupTask(const std::string& probes, const std::vector<std::string>& files, Output& output);

}  // namespace micc
