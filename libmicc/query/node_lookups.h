// Looking a batch of queries up in shards that are on other machines.
#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "libmicc/cluster/job.h"
#include "libmicc/io/records.h"
#include "libmicc/query/references.h"
#include "libmicc/search/hits.h"
#include "libmicc/search/query.h"

namespace micc {

class NodeLookups {
 public:
  // Runs the job, and keeps its outputs on disk. The queries must outlive this.
  NodeLookups(Cluster& cluster, std::span<const Query* const> queries, const References& references,
              const Quantiser& quantiser, const SearchOptions& options);

  // For one of those queries. Thread-safe, and must not outlive this.
  NeighbourhoodSource sourceFor(const Query& query) const;

 private:
  // What one task has found in some consecutive shards.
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
  std::map<size_t, ShardAnswers> answers_;  // by the number of the first shard
};

// The node's side: `micc-task lookup`. The caller then commits the output.
void runLookupTask(const std::string& probes, const std::vector<std::string>& shards, Output& output);

}  // namespace micc
