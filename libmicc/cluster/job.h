// Running a command over splits of a list of files, on a cluster or on this machine's cores.
#pragma once

#include <functional>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include "libmicc/cluster/cluster.h"
#include "libmicc/cluster/reply.h"

namespace micc {

// For an input that is a piece of work, not just a file.
struct InputNeeds {
  std::vector<std::string> files = {};  // of the driver's
  bool passing = false;                 // their copies go when the driver does
  int64_t bytes = 0;                    // how much work it is, beyond their size
  std::optional<NodeSet> nodes = {};    // the only ones that are to do it
};

struct ClusterJob {
  // For bash. "$@" are a split's inputs, $MICC_JOBS its cores, and $MICC_STATIC_1 and so on the static and
  // then the passing files.
  std::string command;
  std::vector<std::string> inputs;
  // For every task. Static files stay on the nodes, as inputs do; passing ones go when the driver does.
  std::vector<std::string> static_files = {};
  std::vector<std::string> passing_files = {};
  // If not empty, the tasks' outputs stay on their nodes, and only what this command makes of them comes
  // back.
  std::string combine = {};
  int cores_per_task = 1;
  int splits = 0;  // 0: several for each slot
  // An input whose replicas are all on lost nodes is an error. Otherwise it is staged again.
  bool inputs_stay = false;
  // For each input, if not empty: whether an earlier run has dealt with it.
  std::vector<bool> done = {};
  // For each input, if not empty. "$@" are then their files, and `inputs` only name them in messages.
  std::vector<InputNeeds> needs = {};
  std::function<std::string(size_t begin, size_t end)> standard_input = {};
  int replicas = 0;  // 0: as the cluster's options say
};

struct TaskOutput {
  // Its inputs. Both are 0 for what `combine` made.
  size_t begin = 0;
  size_t end = 0;
  // A file for readReply(). It is removed after the call, unless it has been moved.
  std::string reply;
  bool partial = false;  // as in TaskEnding
};

// A task has failed on two nodes, or on the only one.
class TaskError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// Calls `take` as tasks finish, until it has had each input's output exactly once. What they wrote to stderr
// is passed on. Inputs must be regular files. Returns the inputs with `needs` that no node could do, since
// theirs are lost or have declined.
std::vector<size_t> runJob(Cluster& cluster, const ClusterJob& job,
                           const std::function<void(const TaskOutput&)>& take);

// Reports the losses, and throws if they are all there was.
void requireLiveNode(Cluster& cluster);

// Changes with the job's command, or with the name or the content of one of its files.
uint64_t jobIdentity(const ClusterJob& job);

// Whether `path` is a regular file that can be read, as an input must be.
bool canBeInput(const std::string& path);

// Puts a reply's output into a new file of the cluster's work folder, and gives its path.
std::string unpackReply(Cluster& cluster, const std::string& reply);

}  // namespace micc
