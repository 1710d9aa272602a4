// The nodes that this process can call, by the names that libraries know them by. Like the file system, they
// are the same for the whole process. Thread-safe.
#pragma once

#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "libmicc/cluster/node_list.h"
#include "libmicc/cluster/options.h"

namespace micc {

// A node that was needed does not answer. what() names it and the cause.
class Unreachable : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// On a driver, before any other use. Without it, or without a list in the options, the list is $MICC_NODES or
// else the one that the playbook writes.
void useNodes(const ClusterOptions& options);
// Those options, with that list if there is one.
ClusterOptions nodeOptions();

// What a driver tells a node about the others.
struct Neighbours {
  std::vector<NodeLogin> logins;  // without those that are known to be down
  double node_timeout = 0;
  double task_timeout = 0;
};
Neighbours neighbours();
// On a node, in place of useNodes().
void useNeighbours(const Neighbours& others);

// Empty on a driver.
const std::string& thisHost();
// In the order of the list, each once.
std::vector<std::string> hostNames();
// The same, for work that needs some. UsageError if there are none.
std::vector<std::string> requireHosts();
bool isHostDown(const std::string& host);
// It is not tried again by this process.
void noteHostDown(const std::string& host, const std::string& cause);
// Logins to the host may go through this socket of OpenSSH's.
void shareConnection(const std::string& host, const std::string& socket);

class Link;

// One request to micc-task on a host, and its replies. Logins are kept for the next call.
class Call {
 public:
  // These two throw Unreachable, and next() also what the procedure has thrown.
  Call(std::string host, std::string_view procedure, std::string_view request);
  Call(const Call&) = delete;
  Call& operator=(const Call&) = delete;
  ~Call();

  // Valid until the next call. nullopt after the last.
  std::optional<std::string_view> next();

 private:
  [[noreturn]] void giveUp(const std::string& cause);

  std::string host_;
  std::unique_ptr<Link> link_;
};

}  // namespace micc
