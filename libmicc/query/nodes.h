// The two steps of micc-query that can run on nodes: decoding queries, and looking them up in shards.
#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "libmicc/cluster/job.h"
#include "libmicc/query/decode.h"
#include "libmicc/query/references.h"
#include "libmicc/search/lookup.h"

namespace micc {

class NodeQueries {
 public:
  // Runs the job. Its outputs wait on disk.
  NodeQueries(Cluster& cluster, std::vector<std::string> paths, const References& references,
              const SearchOptions& options, Device device, const WorkLimits& limits);

  // What a QueryDecoder gives for the next of the paths.
  DecodedQuery next();

 private:
  std::vector<std::string> paths_;
  std::map<size_t, std::string> outputs_;  // by the number of their first path
  std::optional<RecordReader> reader_;
  size_t next_ = 0;
};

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
  std::vector<Neighbourhood> answer(size_t batch, std::span<const Probe> probes) const;

  SearchOptions options_;
  size_t batches_ = 0;
  std::map<const Query*, size_t> first_batches_;
  std::map<size_t, ShardAnswers> answers_;  // by the number of the shard's first file
};

// The node's side: `micc-task query` and `micc-task lookup`. The caller then commits the output.
void runQueryTask(const std::string& settings, const std::string& vocabulary,
                  const std::vector<std::string>& paths, Output& output);
void runLookupTask(const std::string& probes, const std::vector<std::string>& files, Output& output);

}  // namespace micc
