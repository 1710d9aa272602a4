#include "libmicc/library/worker.h"

#include <malloc.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <fstream>

#include "libmicc/io/parallel.h"

namespace micc {
namespace {

// A FileOutcome as plain bytes, or the message of an exception.
struct Answer {
  bool thrown = false;
  Status status = Status::kFailed;
  Retry retry = Retry::kNever;
  FileStamp stamp = {};
  Digest digest = {};
  std::array<char, 4096> text = {};
};

void sendAnswer(ForkedProcess& process, const FileOutcome& outcome, bool thrown = false) {
  Answer answer{thrown, outcome.status, outcome.retry, outcome.stamp, outcome.digest};
  outcome.cause.copy(answer.text.data(), answer.text.size() - 1);
  process.send(answer);
}

}  // namespace

// Memory that both processes share.
struct Worker::Board {
  std::atomic<int> threads = 1;
};

struct Worker::Order {
  bool finish = false;
  size_t path_number = 0;
  int64_t draft = 0;
};

Worker::Worker(const WorkerSetup& setup)
    : board_(sharedWithChildren<Board>()),
      inherited_memory_(anonymousMemory(getpid())),
      process_([&](ForkedProcess& process) {
        try {
          serve(setup, process);
        } catch (const std::exception& error) {
          sendAnswer(process, {.cause = error.what()}, true);
        }
      }) {}

void Worker::serve(const WorkerSetup& setup, ForkedProcess& process) {
  // Here and not in the parent, because a GPU's context does not survive fork().
  const Quantiser quantiser(setup.vocabulary, setup.device, setup.expected_descriptors);
  const Heartbeat heartbeat = [&] {
    process.noteProgress();
    if (board_->threads > threadCount()) setThreadCount(board_->threads);
  };
  const int64_t inherited = anonymousMemory(getpid());
  std::optional<SegmentTask> task;
  while (const std::optional<Order> order = process.receive<Order>()) {
    if (!task) task.emplace(setup.draft_path(order->draft), setup.settings, quantiser, setup.posting_memory);
    if (order->finish) {
      task->finish();
      task.reset();
      sendAnswer(process, {});
    } else {
      setThreadCount(board_->threads);
      sendAnswer(process, task->add(setup.paths[order->path_number], heartbeat));
      // What large frames have left free must not count against --memory while small ones are decoded.
      if (anonymousMemory(getpid()) > inherited + kUsualWorkerBytes) malloc_trim(0);
    }
  }
  _exit(1);
}

void Worker::add(size_t path_number, int64_t draft, int threads) {
  board_->threads = threads;
  process_.send(Order{false, path_number, draft});
}

void Worker::finish() { process_.send(Order{.finish = true}); }

void Worker::raiseThreads(int threads) { board_->threads = threads; }

std::optional<FileOutcome> Worker::answer() {
  const std::optional<Answer> answer = process_.receive<Answer>();
  if (!answer) return std::nullopt;
  if (answer->thrown) throw std::runtime_error(answer->text.data());
  return FileOutcome{answer->status, answer->retry, answer->text.data(), answer->stamp, answer->digest};
}

int64_t Worker::memory() const {
  return std::max<int64_t>(0, anonymousMemory(process_.pid()) - inherited_memory_);
}

int64_t Worker::bytesRead() const {
  std::string label;
  int64_t bytes = 0;
  std::ifstream("/proc/" + std::to_string(process_.pid()) + "/io") >> label >> bytes;
  return bytes;
}

int64_t anonymousMemory(pid_t pid) {
  int64_t size = 0;
  int64_t resident = 0;
  int64_t from_files = 0;
  std::ifstream("/proc/" + std::to_string(pid) + "/statm") >> size >> resident >> from_files;
  return (resident - from_files) * getpagesize();
}

}  // namespace micc
