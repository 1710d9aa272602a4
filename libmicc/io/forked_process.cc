#include "libmicc/io/forked_process.h"

#include <fmt/core.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstring>
#include <set>
#include <system_error>
#include <thread>

namespace micc {
namespace {

[[noreturn]] void failToStartChild() {
  throw std::system_error(errno, std::generic_category(), "cannot start a worker");
}

}  // namespace

std::shared_ptr<void> sharedBytes(size_t count) {
  void* bytes = mmap(nullptr, count, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (bytes == MAP_FAILED) failToStartChild();
  return {bytes, [count](void* mapped) { munmap(mapped, count); }};
}

ForkedProcess::ForkedProcess(const std::function<void(ForkedProcess&)>& serve) {
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends.data()) != 0) failToStartChild();
  FileHandle parent_end(ends[0]);
  FileHandle child_end(ends[1]);

  const pid_t parent = getpid();
  pid_ = fork();
  if (pid_ < 0) failToStartChild();
  socket_ = std::move(pid_ > 0 ? parent_end : child_end);
  if (pid_ > 0) return;

  if (prctl(PR_SET_PDEATHSIG, SIGKILL) != 0 || getppid() != parent) _exit(1);
  const rlimit no_core_dumps{};
  setrlimit(RLIMIT_CORE, &no_core_dumps);
  try {
    serve(*this);
  } catch (...) {
    _exit(1);  // what is further up the stack is the parent's to clean up
  }
  // Were it to exit with an order unread, the parent would be told of that in place of the last answer.
  for (;;) pause();
}

ForkedProcess::~ForkedProcess() {
  if (pid_ <= 0) return;
  kill(pid_, SIGKILL);
  // One that is stuck in the kernel, on a failing disk, cannot die yet. It must not hold up the run.
  constexpr int kMostMilliseconds = 2000;
  for (int waited = 0; waited < kMostMilliseconds && waitpid(pid_, nullptr, WNOHANG) == 0; ++waited) {
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
}

void ForkedProcess::sendBytes(const void* bytes, size_t count) {
  noteProgress();
  if (::send(fd(), bytes, count, MSG_NOSIGNAL) < 0 && pid_ == 0) _exit(1);
}

bool ForkedProcess::receiveBytes(void* bytes, size_t count) {
  return recv(fd(), bytes, count, 0) == static_cast<ssize_t>(count);
}

ChildDeath ForkedProcess::death() {
  int status = 0;
  kill(pid_, SIGKILL);  // does not change the status of one that is already ending
  waitpid(std::exchange(pid_, -1), &status, 0);
  const int signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
  const bool crashed = !std::set{SIGKILL, SIGTERM, SIGINT, SIGHUP, SIGXCPU}.contains(signal);
  return {crashed, fmt::format("the decoder {} ({})", crashed ? "crashed" : "was stopped",
                               signal == 0 ? "exited" : strsignal(signal))};
}

std::optional<ChildDeath> ForkedProcess::hang(double timeout) {
  const Clock::time_point before = std::exchange(watched_, Clock::now());
  const double passed = std::chrono::duration<double>(watched_ - before).count();
  // After Ctrl-Z or a laptop's sleep, much time has passed without the child's having had any.
  stalled_ = progressed_->exchange(false) ? 0 : stalled_ + std::min(passed, 4 * kWatchInterval);
  if (stalled_ <= timeout) return std::nullopt;
  return ChildDeath{true, "the decoder hung: no progress within the time-out"};
}

}  // namespace micc
