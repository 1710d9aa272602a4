// The options of the tools that can spread their work over machines.
#pragma once

#include "libmicc/cluster/cluster.h"
#include "libmicc/cluster/hosts.h"
#include "tools/command.h"

namespace micc {

constexpr double kLongestClusterTimeout = 1e6;
constexpr const char* kNodeSummaryHelp = "End with a line for each node, as on a terminal";

inline void takeNodeOptions(Command& command, ClusterOptions& options) {
  command.text("--nodes", options.nodes, "FILE", "Use the machines that FILE lists, one SSH login a line");
  command.number("--node-timeout", options.node_timeout, 1, kLongestClusterTimeout,
                 "Give a node up after N seconds of silence");
}

inline void takeClusterOptions(Command& command, ClusterOptions& options,
                               const std::string& summary_help = kNodeSummaryHelp) {
  takeNodeOptions(command, options);
  command.number("--task-timeout", options.task_timeout, 1, kLongestClusterTimeout,
                 "Give a task up after N seconds without progress");
  command.choice("--storage", options.storage,
                 {{"auto", Storage::kAuto}, {"shared", Storage::kShared}, {"staged", Storage::kStaged}},
                 "Whether nodes read inputs in place, or get copies");
  command.number("--replicas", options.replicas, 1, kMaxNodes, "How many nodes get a copy of each input");
  command.flag("--summary", options.summary, summary_help);
}

}  // namespace micc
