// The driver's end of a login to one node. It lasts for the whole job: later logins share its connection, and
// its signs of life say whether the node is well.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "libmicc/cluster/node_list.h"
#include "libmicc/cluster/work_folder.h"

namespace micc {

struct NodeTotals {
  int64_t tasks = 0;
  double task_seconds = 0;
  int64_t staged_bytes = 0;
  int64_t returned_bytes = 0;
};

class ClusterNode {
 public:
  // Starts to log in. `timeout` is the seconds of silence after which the node is lost.
  ClusterNode(NodeLogin login, WorkFolder& work, double timeout, double task_timeout);

  std::string name() const { return login_.isLocal() ? "this machine" : login_.name; }
  std::string host() const { return login_.host(); }
  bool isLocal() const { return login_.isLocal(); }
  // These two are known once it has been live.
  const std::string& version() const { return version_; }
  int cores() const { return cores_; }

  bool isLive() const { return cores_ > 0 && !isLost(); }
  bool isLost() const { return !fault_.empty(); }
  const std::string& fault() const { return fault_; }

  // Takes in what the node has sent. `now` is in seconds since the login began.
  void watch(double now);
  // For the rest of the job. Its tasks end.
  void lose(const std::string& fault);
  // Lets the node clean up, which the destructor waits for.
  void logOut() { input_.write = FileHandle(); }
  ~ClusterNode();

  // A shell command that takes a request on stdin and gives the reply on stdout.
  std::string serveCommand(int threads) const;

  NodeTotals totals;

 private:
  std::string onNode(const std::string& command, bool first_login) const;
  std::string workerCommand(const std::string& verb) const;
  void readGreeting();

  NodeLogin login_;
  double timeout_;
  double beat_;        // seconds between its signs of life
  std::string files_;  // starts the names of this node's files on the driver
  std::string session_ = randomName();
  PipeEnds input_;
  PipeEnds output_;
  std::optional<ChildProcess> process_;
  std::string greeting_;
  std::string version_;
  int cores_ = 0;
  double heard_ = 0;
  std::string fault_;
};

// The last lines that a login wrote to `errors`, or `otherwise` if there are none.
std::string lastWords(const std::string& errors, const std::string& otherwise);

}  // namespace micc
