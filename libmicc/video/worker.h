// A worker's side of a WorkerPool.
#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "libmicc/io/channel.h"
#include "libmicc/video/video.h"

namespace micc {

// What a worker needs for 1080p. Larger pictures are met by running fewer workers, once they turn up.
constexpr int64_t kUsualWorkerBytes = int64_t{96} << 20;

struct WorkerJob {
  std::vector<std::string> files;  // those that a fault may be about; at least one
  std::string details = {};
};

// Why a job has failed.
struct JobFault {
  enum class Blame {
    kPassing,   // the fault says nothing about the file
    kFile,      // it cannot be read
    kNotVideo,  // see NotVideoError
    kDecoder,   // a crash or a hang
  };

  FileError error;
  Blame blame = Blame::kPassing;
  bool ended_worker = false;  // by a signal, the time-out or the limit on memory
};

// Memory that a worker shares with its pool.
struct WorkerBoard {
  // From a file in memory, which gets its size here.
  static std::shared_ptr<WorkerBoard> map(const FileHandle& file);

  void (*entry)(class Worker&);
  std::atomic<int> threads;  // that the worker may use
  std::atomic<bool> progressed;
  std::atomic<size_t> file;  // which of the job's it is reading
};

// What the code in a worker process is given. Its main function reads the greeting, if any, and calls
// serve().
class Worker {
 public:
  // For a LaunchedProcess.
  static void run(FileHandle socket, FileHandle board);

  Channel& channel() { return channel_; }

  // Calls work(job) for each job, which sends the reply or throws. Never returns.
  void serve(const std::function<void(const WorkerJob&)>& work);

  // Keeps the time-out away, and takes up the cores that other jobs have left. Thread-safe.
  void noteProgress();
  Heartbeat heartbeat() {
    return [this] { noteProgress(); };
  }
  // The same, and from now on a crash or a hang is held against this one of the job's files.
  void noteReading(const std::string& path);

 private:
  // Waiting for the pool is no hang.
  Worker(int socket, WorkerBoard& board) : channel_(socket, heartbeat()), board_(board) {}

  Channel channel_;
  WorkerBoard& board_;
  WorkerJob job_;
};

}  // namespace micc
