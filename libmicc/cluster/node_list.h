// The list of nodes, in the format of GNU Parallel's --sshloginfile.
#pragma once

#include <bitset>
#include <string>
#include <vector>

namespace micc {

// The driver holds a few descriptors for each node, and may usually have 1,024.
constexpr size_t kMaxNodes = 200;
using NodeSet = std::bitset<kMaxNodes>;

// "[@groups/][cores/][ssh command ][user@]host[:port]", or ":" for this machine.
struct NodeLogin {
  std::string name = ":";  // as written, from the user on
  int cores = 0;           // 0: as many as the node has
  std::string ssh = {};    // shell text
  std::string destination = {};
  std::string port = {};

  bool isLocal() const { return name == ":"; }
  // What libraries call the machine: the name without the user.
  std::string host() const { return name.substr(name.rfind('@') + 1); }
  // Shell text that runs `remote` there. `sharing` are OpenSSH's options for sharing a connection, if any.
  std::string command(const std::string& remote, double timeout, const std::string& sharing) const;
};

// Shell text that starts a tool on a node.
std::string toolOnNode(const std::string& tool);

// In the environment of a task: NodeLogin::host() of its node, and the folder that lasts as long as its job.
constexpr const char* kHostVariable = "MICC_HOST";
constexpr const char* kSessionVariable = "MICC_SESSION";

// FileError if a line is malformed, or there are no nodes or too many.
std::vector<NodeLogin> readNodeList(const std::string& path);

}  // namespace micc
