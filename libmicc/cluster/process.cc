#include "libmicc/cluster/process.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <chrono>
#include <csignal>
#include <filesystem>
#include <thread>

#include "libmicc/io/error.h"

namespace micc {

std::string shellWord(std::string_view text) {
  std::string word = "'";
  for (const char byte : text) word += byte == '\'' ? std::string("'\\''") : std::string(1, byte);
  return word + "'";
}

std::string toolFolder() { return std::filesystem::canonical("/proc/self/exe").parent_path(); }

PipeEnds::PipeEnds() {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) throw FileError::fromErrno("a pipe", "cannot create");
  read = FileHandle(ends[0]);
  write = FileHandle(ends[1]);
}

bool readAvailable(int fd, std::string& text, double seconds) {
  pollfd polled{fd, POLLIN, 0};
  if (poll(&polled, 1, static_cast<int>(seconds * 1000)) <= 0) return true;
  std::array<char, 65536> buffer;
  const ssize_t got = read(fd, buffer.data(), buffer.size());
  if (got > 0) text.append(buffer.data(), got);
  return got > 0 || (got < 0 && errno == EINTR);
}

ChildProcess::ChildProcess(const std::string& command, int input, int output, int errors, Life life) {
  const pid_t parent = getpid();
  pid_ = fork();
  if (pid_ < 0) throw FileError::fromErrno("bash", "cannot run");
  setpgid(pid_, pid_);  // on both sides, so that neither waits for the other
  if (pid_ > 0) return;

  std::signal(SIGTERM, SIG_DFL);
  std::signal(SIGPIPE, SIG_DFL);
  const int null = open("/dev/null", O_RDWR | O_CLOEXEC);
  int target = 0;
  for (const int source : {input, output, errors}) dup2(source < 0 ? null : source, target++);
  // Without --norc, bash reads ~/.bashrc if it finds itself below sshd.
  if (life == kOutlivesThread || (prctl(PR_SET_PDEATHSIG, SIGTERM) == 0 && getppid() == parent))
    execlp("bash", "bash", "--norc", "-o", "pipefail", "-c", command.c_str(), nullptr);
  constexpr int kCannotRun = 127;
  _exit(kCannotRun);
}

ChildProcess::~ChildProcess() {
  // Time for a child to end its own children. One that is stuck in the kernel must not hold up its parent.
  constexpr double kGraceSeconds = 1;
  kill(-pid_, SIGTERM);
  kill(-pid_, SIGCONT);
  status(kGraceSeconds);
  kill(-pid_, SIGKILL);
  if (status(kGraceSeconds)) waitpid(pid_, nullptr, 0);
}

std::optional<int> ChildProcess::status(double seconds) {
  constexpr int kSignalled = 128;
  const auto end = std::chrono::steady_clock::now() + std::chrono::duration<double>(seconds);
  while (!status_) {
    // It stays a zombie until the destructor, so that no other process can come by its number.
    siginfo_t ended{};
    if (waitid(P_PID, pid_, &ended, WEXITED | WNOHANG | WNOWAIT) != 0) return status_ = EXIT_FAILURE;
    if (ended.si_pid != 0) return status_ = ended.si_status + (ended.si_code == CLD_EXITED ? 0 : kSignalled);
    if (std::chrono::steady_clock::now() >= end) break;
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
  return status_;
}

}  // namespace micc
