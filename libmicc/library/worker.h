// A child process that runs SegmentTasks, so that a decoder that crashes or hangs takes nothing else with it.
#pragma once

#include <sys/types.h>

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>

#include "libmicc/io/forked_process.h"
#include "libmicc/library/segment_task.h"

namespace micc {

// What a worker needs for 1080p. Larger pictures are met by running fewer workers, once they turn up.
constexpr int64_t kUsualWorkerBytes = int64_t{96} << 20;

// What all the workers of a run have in common. They have it from fork(), so orders need only numbers.
struct WorkerSetup {
  std::span<const std::string> paths;
  std::function<std::string(int64_t draft)> draft_path;
  IndexSettings settings;
  const Vocabulary& vocabulary;
  DeviceOptions device;
  uint64_t expected_descriptors = 0;
  size_t posting_memory = 0;
};

// Does one thing at a time: after add() or finish(), wait until fd() is readable and take the answer().
// The process ends with this object, or with its parent.
class Worker {
 public:
  // No other thread may be running.
  explicit Worker(const WorkerSetup& setup);
  Worker(const Worker&) = delete;
  Worker& operator=(const Worker&) = delete;

  // `draft` must stay the same until finish().
  void add(size_t path_number, int64_t draft, int threads);
  void finish();
  // For the file in hand.
  void raiseThreads(int threads);

  int fd() const { return process_.fd(); }
  // nullopt if the process has died. Throws what the task threw.
  std::optional<FileOutcome> answer();
  // As in ForkedProcess.
  ChildDeath death() { return process_.death(); }
  std::optional<ChildDeath> hang(double timeout) { return process_.hang(timeout); }

  // Bytes that are its own, not mapped from files or shared with the parent.
  int64_t memory() const;
  // From files, since it started.
  int64_t bytesRead() const;

 private:
  struct Board;
  struct Order;
  void serve(const WorkerSetup& setup, ForkedProcess& process);

  std::shared_ptr<Board> board_;
  int64_t inherited_memory_;
  ForkedProcess process_;
};

// Bytes that a process occupies, less those that are mapped from files; 0 if it is gone.
int64_t anonymousMemory(pid_t pid);

}  // namespace micc
