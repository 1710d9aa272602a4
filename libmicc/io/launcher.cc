#include "libmicc/io/launcher.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstring>
#include <fstream>
#include <mutex>
#include <system_error>
#include <utility>

namespace micc {
namespace {

[[noreturn]] void failToLaunch(int code) {
  throw std::system_error(code, std::generic_category(), "cannot start a worker");
}

// Asks for a new process or, if `main` is null, for the status of one that has ended.
struct LaunchRequest {
  LaunchedProcess::Main main = nullptr;
  pid_t ended = 0;
  std::array<int, 2> files = {-1, -1};
};

// Sends or receives a request. The receiver gets its own descriptors for the files.
bool passRequest(int socket, LaunchRequest& request, bool sending) {
  iovec bytes{&request, sizeof request};
  alignas(cmsghdr) std::array<char, CMSG_SPACE(sizeof request.files)> control{};
  auto* rights = new (control.data()) cmsghdr{CMSG_LEN(sizeof request.files), SOL_SOCKET, SCM_RIGHTS};
  msghdr message{nullptr, 0, &bytes, 1, rights, request.main || !sending ? control.size() : 0, 0};
  std::memcpy(CMSG_DATA(rights), request.files.data(), sizeof request.files);
  const ssize_t passed = TEMP_FAILURE_RETRY(sending ? sendmsg(socket, &message, MSG_NOSIGNAL)
                                                    : recvmsg(socket, &message, MSG_CMSG_CLOEXEC));
  std::memcpy(request.files.data(), CMSG_DATA(rights), sizeof request.files);
  return passed == sizeof request;
}

// As fork(), and the child is killed when the calling thread ends.
pid_t forkDependant() {
  const pid_t parent = getpid();
  const pid_t child = fork();
  if (child == 0 && (prctl(PR_SET_PDEATHSIG, SIGKILL) != 0 || getppid() != parent)) _exit(1);
  return child;
}

// Answers each request with a process id, minus an errno, or a status.
[[noreturn]] void serveLaunches(int socket) noexcept {
  const rlimit no_core_dumps{};
  setrlimit(RLIMIT_CORE, &no_core_dumps);
  std::signal(SIGCHLD, SIG_DFL);  // if it is ignored, statuses are lost
  for (LaunchRequest request; passRequest(socket, request, false); request = {}) {
    FileHandle first(request.files[0]);
    FileHandle second(request.files[1]);
    int answer = 0;
    if (request.main == nullptr) {
      waitpid(request.ended, &answer, 0);
    } else if (answer = forkDependant(); answer < 0) {
      answer = -errno;
    } else if (answer == 0) {
      close(socket);
      request.main(std::move(first), std::move(second));
      break;
    }
    send(socket, &answer, sizeof answer, MSG_NOSIGNAL);
  }
  _exit(0);
}

struct Launcher {
  // Waiting for it lets time(1) and its like count what the launched processes have used.
  ~Launcher() {
    socket = FileHandle();
    if (pid > 0) waitpid(pid, nullptr, 0);
  }

  int ask(LaunchRequest request) {
    const std::lock_guard lock(mutex);
    int answer = 0;
    const bool answered = passRequest(socket.get(), request, true) &&
                          TEMP_FAILURE_RETRY(recv(socket.get(), &answer, sizeof answer, 0)) == sizeof answer;
    return answered ? answer : -ESRCH;
  }

  std::mutex mutex;
  FileHandle socket;
  pid_t pid = 0;
} launcher;

std::array<FileHandle, 2> socketPair(int type) {
  std::array<int, 2> numbers{};
  if (socketpair(AF_UNIX, type | SOCK_CLOEXEC, 0, numbers.data()) != 0) failToLaunch(errno);
  std::array ends = {FileHandle(numbers[0]), FileHandle(numbers[1])};
  // Neither may take the place of a standard stream that was closed.
  for (FileHandle& end : ends) end = FileHandle(fcntl(end.get(), F_DUPFD_CLOEXEC, STDERR_FILENO + 1));
  return ends;
}

}  // namespace

void startLauncher() {
  auto [here, there] = socketPair(SOCK_SEQPACKET);
  launcher.pid = forkDependant();
  if (launcher.pid < 0) failToLaunch(errno);
  if (launcher.pid == 0) {
    here = FileHandle();
    serveLaunches(there.get());
  }
  launcher.socket = std::move(here);
}

LaunchedProcess::LaunchedProcess(Main main, const FileHandle& file) {
  if (launcher.pid == 0) throw std::logic_error("startLauncher() has not been called");
  auto [here, there] = socketPair(SOCK_STREAM);
  pid_ = launcher.ask({main, 0, {there.get(), file.get()}});
  if (pid_ < 0) failToLaunch(-pid_);
  socket_ = std::move(here);
}

// It stays a zombie until end(), so that no other process can come by its number.
void LaunchedProcess::kill() const {
  if (pid_ > 0) ::kill(pid_, SIGKILL);
}

int LaunchedProcess::end() {
  if (pid_ == 0) return 0;
  kill();  // does not change the status of one that is already ending
  const pid_t pid = std::exchange(pid_, 0);
  // One that is stuck in the kernel, on a failing disk, cannot die yet. It must not hold up the run.
  constexpr int kMostMilliseconds = 2000;
  pollfd hung_up{socket(), 0, 0};
  const int status = poll(&hung_up, 1, kMostMilliseconds) > 0 ? launcher.ask({.ended = pid}) : -1;
  if (status < 0) return SIGKILL;
  return WIFSIGNALED(status) ? WTERMSIG(status) : 0;
}

int64_t anonymousMemory(pid_t pid) {
  int64_t size = 0;
  int64_t resident = 0;
  int64_t from_files = 0;
  std::ifstream("/proc/" + std::to_string(pid) + "/statm") >> size >> resident >> from_files;
  return (resident - from_files) * getpagesize();
}

int64_t bytesRead(pid_t pid) {
  std::string label;
  int64_t bytes = 0;
  std::ifstream("/proc/" + std::to_string(pid) + "/io") >> label >> bytes;
  return bytes;
}

}  // namespace micc
