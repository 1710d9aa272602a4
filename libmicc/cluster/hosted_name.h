// The name of a file on a node is "HOST:/PATH".
#pragma once

#include <algorithm>
#include <optional>
#include <string>

#include "libmicc/cluster/hosts.h"

namespace micc {

struct HostedName {
  std::string host;
  std::string path;  // absolute

  // The name of another file on the same host.
  std::string nameOf(const std::string& other_path) const { return host + ':' + other_path; }
};

// nullopt unless the name starts with a host that is on the list of nodes, or with this one.
inline std::optional<HostedName> splitHostedName(const std::string& name) {
  const size_t slash = name.find('/');
  if (slash == std::string::npos || slash < 2 || name[slash - 1] != ':') return std::nullopt;
  HostedName split{name.substr(0, slash - 1), name.substr(slash)};
  if (split.host != thisHost() && std::ranges::count(hostNames(), split.host) == 0) return std::nullopt;
  return split;
}

}  // namespace micc
