// How a task comes by the files that the driver has named.
#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>

#include "libmicc/cluster/procedure.h"
#include "libmicc/cluster/work_folder.h"

namespace micc {

// Thread-safe.
class TaskFiles {
 public:
  // For work on the driver.
  TaskFiles() = default;
  // The paths here of the driver's files, by name.
  explicit TaskFiles(std::map<std::string, std::string> paths) : paths_(std::move(paths)), in_task_(true) {}

  // A file of another node's is copied to $TMPDIR, for as long as this lasts. FileError, which has the name,
  // if that fails; but within a task Unreachable if the node does not answer, since others may reach it.
  std::string pathOf(const std::string& name);
  // nullopt in place of a FileError.
  std::optional<std::string> tryPathOf(const std::string& name);
  // The same fault, about the name that the driver knows.
  FileError renamed(const FileError& error);

 private:
  std::string fetch(const std::string& name, const std::string& host, const std::string& path);

  std::mutex mutex_;  // guards the rest
  std::map<std::string, std::string> paths_;
  bool in_task_ = false;
  std::optional<WorkFolder> fetched_;
};

Procedures taskFileProcedures();

}  // namespace micc
