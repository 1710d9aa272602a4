#include "libmicc/video/worker.h"

#include <malloc.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <system_error>

#include "libmicc/io/launcher.h"
#include "libmicc/io/parallel.h"
#include "libmicc/video/members.h"
#include "libmicc/video/nvdec.h"
#include "proto/worker.pb.h"

namespace micc {
namespace {

// Empty if `work` throws nothing.
proto::WorkerFault faultIn(const std::function<void()>& work, const std::function<std::string()>& reading) {
  using Blame = JobFault::Blame;
  proto::WorkerFault fault;
  const auto describe = [&](const std::string& path, const std::string& cause, Blame blame) {
    fault.set_path(path);
    fault.set_cause(cause);
    fault.set_blame(static_cast<int>(blame));
  };
  try {
    work();
  } catch (const NotVideoError& error) {
    describe(error.path(), error.cause(), Blame::kNotVideo);
  } catch (const FileError& error) {
    describe(error.path(), error.cause(), error.systemCode() == 0 ? Blame::kFile : Blame::kPassing);
    fault.set_system_code(error.systemCode());
  } catch (const std::bad_alloc&) {
    describe(reading(), "out of memory", Blame::kPassing);
  } catch (const std::system_error& error) {
    describe(reading(), error.what(), Blame::kPassing);
  } catch (const std::logic_error& error) {
    describe(reading(), std::string("the decoder failed: ") + error.what(), Blame::kDecoder);
  } catch (const std::exception& error) {
    fault.set_cause(error.what());
  }
  return fault;
}

std::map<std::string, MemberBytes> membersOf(const proto::WorkerJob& order) {
  std::map<std::string, MemberBytes> members;
  for (const proto::WorkerJob::Member& lent : order.members()) {
    MemberBytes& member = members[lent.path()] = {lent.file(), lent.offset()};
    lent.status().copy(reinterpret_cast<char*>(&member.status), sizeof member.status);
  }
  return members;
}

}  // namespace

std::shared_ptr<WorkerBoard> WorkerBoard::map(const FileHandle& file) {
  void* bytes = ftruncate(file.get(), sizeof(WorkerBoard)) == 0
                    ? mmap(nullptr, sizeof(WorkerBoard), PROT_READ | PROT_WRITE, MAP_SHARED, file.get(), 0)
                    : MAP_FAILED;
  if (bytes == MAP_FAILED) throw std::system_error(errno, std::generic_category(), "cannot start a worker");
  return {static_cast<WorkerBoard*>(bytes), [](WorkerBoard* board) { munmap(board, sizeof *board); }};
}

void Worker::run(FileHandle socket, FileHandle board) {
  const std::shared_ptr<WorkerBoard> mapped = WorkerBoard::map(board);
  Worker worker(socket.get(), *mapped);
  try {
    try {
      mapped->entry(worker);
    } catch (const std::exception& error) {
      // It could not get ready, as when there is no GPU. That is no file's fault.
      worker.serve([&](const WorkerJob&) { throw std::runtime_error(error.what()); });
    }
  } catch (const Channel::Closed&) {  // The pool has gone.
  }
}

void Worker::serve(const std::function<void(const WorkerJob&)>& work) {
  const int64_t prepared = anonymousMemory(getpid());
  for (proto::WorkerJob order;;) {
    channel_.ending(order);
    job_ = {{order.files().begin(), order.files().end()}, order.details()};
    borrowMembers(membersOf(order));
    useDecodingGpus({order.decoding_gpus().begin(), order.decoding_gpus().end()});
    noteProgress();
    const proto::WorkerFault fault = faultIn([&] { work(job_); }, [&] { return job_.files.at(board_.file); });
    // What large frames have left free must not count against --memory while small ones are decoded.
    if (anonymousMemory(getpid()) > prepared + kUsualWorkerBytes) malloc_trim(0);
    channel_.end(fault);
  }
}

void Worker::noteProgress() {
  board_.progressed = true;
  if (board_.threads != threadCount()) setThreadCount(board_.threads);
}

void Worker::noteReading(const std::string& path) {
  const auto found = std::ranges::find(job_.files, path);
  if (found != job_.files.end()) board_.file = found - job_.files.begin();
  noteProgress();
}

}  // namespace micc
