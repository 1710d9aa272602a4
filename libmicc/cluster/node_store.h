// A node's own disk: copies of drivers' files, and a folder for each driver that is logged in.
#pragma once

#include <optional>
#include <string>

#include "libmicc/cluster/messages.h"

namespace micc {

struct NodeStore {
  std::string root;
  std::string session_name;
  // The node is the driver's own machine, where every file is under its own name.
  bool in_place = false;

  std::string files() const { return root + "/files"; }
  std::string sessions() const { return root + "/sessions"; }
  std::string session() const { return sessions() + "/" + session_name; }

  // Where a copy of the file is, or would be.
  std::string copyOf(const proto::TaskFile& file) const {
    return (file.passing() ? session() : files()) + "/" + file.key();
  }
  // Whether the file itself can be read here.
  bool shares(const proto::TaskFile& file) const;
};

// $MICC_STORE, or a folder under the user's cache.
std::string defaultStoreRoot();
// For what has no copy on the driver: $MICC_STORE, or a folder under the user's data.
std::string lastingStoreRoot();

// Prints the number of cores, then a sign of life several times a second until stdin ends. The session's
// folder lasts as long as this does, and tasks end when it goes.
void holdSession(const NodeStore& store);

// Called only for a request of the node's status, since it may start a driver.
using DescribeGpus = std::string (*)();

// Answers the request on stdin with a reply on stdout.
void serveRequest(const NodeStore& store, DescribeGpus describe_gpus);

}  // namespace micc
