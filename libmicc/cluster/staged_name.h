// On a node, a copy of a file with an absolute name has that name below a folder of the task's own.
#pragma once

#include <cstdlib>
#include <string>

namespace micc {

constexpr const char* kStagedRootVariable = "MICC_STAGED_ROOT";

// Whether this process works on one split of a larger job.
inline bool isMapTask() { return std::getenv(kStagedRootVariable) != nullptr; }

// The name to record for the file at `path`: the one that it has on the driver.
inline std::string driverName(const std::string& path) {
  const char* root = std::getenv(kStagedRootVariable);
  const std::string prefix = root ? root : "";
  return path.starts_with(prefix + "/") ? path.substr(prefix.size()) : path;
}

}  // namespace micc
