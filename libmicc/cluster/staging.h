// Getting a job's files to its nodes.
#pragma once

#include <span>
#include <utility>
#include <vector>

#include "libmicc/cluster/job.h"
#include "libmicc/cluster/messages.h"
#include "libmicc/cluster/placement.h"

namespace micc {

// A file that cannot be reached gets a key all the same, and the command that opens it says what is wrong.
proto::TaskFile describeFile(const std::string& name);

// How many tasks of a job a node runs at once; 0 if it is not live.
int slotsOf(const ClusterNode& node, const ClusterJob& job);

class Stager {
 public:
  Stager(Cluster& cluster, const ClusterJob& job);

  // Gives every live node the static files, and replicas to the inputs that are not `done`. Returns splits of
  // those inputs, or none if a node was lost meanwhile.
  std::vector<InputSplit> stage(const std::vector<bool>& done);

  // The inputs that the last call left out, since no node can do them.
  std::vector<size_t> takeOrphans() { return std::exchange(orphans_, {}); }
  // The node gets no more inputs.
  void passOver(size_t node) { willing_.reset(node); }

  proto::Request requestFor(const InputSplit& split) const;

 private:
  using Shipments = std::vector<std::vector<const proto::TaskFile*>>;  // for each node

  proto::TaskFile describePassing(const std::string& name);
  void survey();
  void requireReplica(const proto::TaskFile& file);
  std::vector<InputPlace> places(const std::vector<bool>& done);
  void planReplicas(std::vector<InputPlace> places, Shipments& shipments);
  void plan(const proto::TaskFile& file, NodeSet nodes, Shipments& shipments);
  void send(const Shipments& shipments);
  proto::TaskFile asSent(proto::TaskFile file) const;
  std::string placedMark(const proto::TaskFile& file) const;

  Cluster& cluster_;
  const ClusterJob& job_;
  NodeSet local_;
  NodeSet willing_ = ~NodeSet();
  std::vector<size_t> orphans_;
  std::vector<std::vector<proto::TaskFile>> inputs_;  // the files of each
  std::vector<proto::TaskFile> static_files_;         // and then the passing ones
};

}  // namespace micc
