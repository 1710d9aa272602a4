// Decoding a batch of queries on other machines.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "libmicc/cluster/job.h"
#include "libmicc/query/decode.h"
#include "libmicc/query/references.h"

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

// The node's side: `micc-task query`. The caller then commits the output.
void runQueryTask(const std::string& settings, const std::string& vocabulary,
                  const std::vector<std::string>& paths, Output& output);

}  // namespace micc
