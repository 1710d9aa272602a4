// The nodes that a driver works with (docs/cluster.md). Without a list of nodes, this machine is the only
// one.
#pragma once

#include <chrono>
#include <deque>
#include <functional>
#include <map>
#include <string>
#include <unordered_map>

#include "libmicc/cluster/node.h"
#include "libmicc/cluster/options.h"

namespace micc {

// A file on the driver that grows while some work makes progress.
struct GrowingFile {
  std::string path;
  double grown;  // when it last did, by Cluster::now()
  uintmax_t size = 0;

  double secondsStill(double now);
};

// To be used from the main thread only.
class Cluster {
 public:
  // Returns once each node is live or lost.
  explicit Cluster(const ClusterOptions& options);
  ~Cluster();

  const ClusterOptions& options() const { return options_; }
  WorkFolder& work() { return work_; }
  size_t size() const { return nodes_.size(); }
  ClusterNode& node(size_t number) { return nodes_[number]; }

  NodeSet live() const;
  // Those that log in to any of these hosts.
  NodeSet nodesOf(const std::vector<std::string>& hosts) const;
  // Takes in the nodes' signs of life. Call it several times a second while waiting for them.
  void watch();
  // Seconds, not counting any long spell between calls of watch(), such as after Ctrl-Z.
  double now() const { return now_; }
  // Says once of each lost node what has become of it.
  void reportLosses();

  // Sends a request to each of `nodes` at once, and gives the files of the replies. A node that fails is
  // lost, and has no reply. `write` is called on other threads.
  std::map<size_t, std::string> ask(NodeSet nodes, const std::function<void(size_t node, Output&)>& write);

  // The nodes that have the file with this key, as far as this driver has asked or seen to it.
  std::unordered_map<std::string, NodeSet>& holders() { return holders_; }

  // A line for each node on stderr, if the options call for that.
  void summarise() const;

 private:
  ClusterOptions options_;
  WorkFolder work_;
  std::deque<ClusterNode> nodes_;
  std::unordered_map<std::string, NodeSet> holders_;
  NodeSet reported_;
  std::chrono::steady_clock::time_point watched_ = std::chrono::steady_clock::now();
  double now_ = 0;
};

// The cluster of nodeOptions(), which lasts until the process ends. It is logged in to at the first call.
Cluster& sharedCluster();
// Cluster::summarise(), if it has been used.
void summariseSharedCluster();

}  // namespace micc
