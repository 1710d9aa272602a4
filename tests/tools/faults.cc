// An LD_PRELOAD library that makes I/O go wrong for the tools' tests. It acts on paths that contain
// $FAULT_PATH, and on descriptors open on them. $FAULT says how:
//
//   fail:N     the Nth call fails with EIO
//   full:N     from the Nth call on, whatever needs room on the disk fails with ENOSPC
//   kill:N     the process that the test started is killed just before the Nth call
//   timer:N    it is killed N microseconds after the first call
//   run:N      the shell runs $FAULT_COMMAND just before the Nth call
//   errno:N    reads fail with that error number
//   signal:N   a read raises that signal, except in the process that the test started
//   hang:0     a read never returns, except in that process
//   slow:N     a read takes N milliseconds more
//   grow:N     the first read appends N bytes to the file
//   device:N   device numbers are higher by N, as if the drive had been mounted again
//
// Calls are counted across fork(). If $FAULT_LOG is set, each adds "main|child CALL PATH" to that file.

#undef _FORTIFY_SOURCE  // which defines some of these functions inline

#include <dlfcn.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstdarg>
#include <cstdio>
#include <cstdlib>
#include <ctime>
#include <string>
#include <string_view>

// The function that the one of the same name here stands in front of.
#define REAL(name) reinterpret_cast<decltype(&(name))>(dlsym(RTLD_NEXT, #name))

namespace {

enum class Kind { kRead, kNeedsRoom, kOther };

std::string variable(const char* name) {
  const char* value = getenv(name);
  return value ? value : "";
}

struct Plan {
  std::string path = variable("FAULT_PATH");
  std::string log = variable("FAULT_LOG");
  std::string mode = variable("FAULT").substr(0, variable("FAULT").find(':'));
  long number = atol(variable("FAULT").substr(variable("FAULT").find(':') + 1).c_str());
  pid_t main_process = getpid();
  std::atomic<long>* calls = static_cast<std::atomic<long>*>(
      REAL(mmap)(nullptr, sizeof *calls, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0));

  bool covers(const std::string& name) const { return !path.empty() && name.find(path) != std::string::npos; }
};

// Never destroyed, since calls go on until the very end.
const Plan& plan() {
  static const Plan* const kPlan = new Plan;
  return *kPlan;
}

// A tool may fork before its first call, and each child would then take itself for the main process.
[[gnu::constructor]] void planAtStart() { plan(); }

std::string pathOf(int fd) {
  std::array<char, 4096> path{};
  const ssize_t length = readlink(("/proc/self/fd/" + std::to_string(fd)).c_str(), path.data(), path.size());
  return {path.data(), length < 0 ? 0 : static_cast<size_t>(length)};
}

void append(const std::string& path, const std::string& bytes) {
  const long fd = syscall(SYS_openat, AT_FDCWD, path.c_str(), O_WRONLY | O_CREAT | O_APPEND, 0666);
  syscall(SYS_write, fd, bytes.data(), bytes.size());
  syscall(SYS_close, fd);
}

void killAfter(long microseconds) {
  sigevent event{};
  event.sigev_notify = SIGEV_SIGNAL;
  event.sigev_signo = SIGKILL;
  timer_t timer{};
  const itimerspec when{{}, {microseconds / 1'000'000, microseconds % 1'000'000 * 1000 + 1}};
  if (timer_create(CLOCK_MONOTONIC, &event, &timer) != 0 || timer_settime(timer, 0, &when, nullptr) != 0)
    abort();
}

int errorOfRead(const std::string& path) {
  const auto& [covered, log, mode, number, main_process, calls] = plan();
  static std::atomic<bool> grown = false;
  const bool in_child = getpid() != main_process;
  if (mode == "signal" && in_child) raise(static_cast<int>(number));
  while (mode == "hang" && in_child) pause();
  if (mode == "slow") usleep(number * 1000);
  if (mode == "grow" && !grown.exchange(true)) append(path, std::string(number, '\0'));
  return mode == "errno" ? static_cast<int>(number) : 0;
}

// Whether the call is to fail, with errno set.
bool fails(const char* call, Kind kind, const std::string& path) {
  if (!plan().covers(path)) return false;
  const auto& [covered, log, mode, number, main_process, calls] = plan();
  const long count = ++*calls;
  if (!log.empty())
    append(log, (getpid() == main_process ? "main " : "child ") + (call + (" " + path)) + "\n");
  if (mode == "timer" && count == 1) killAfter(number);
  if (mode == "kill" && count == number) {
    kill(main_process, SIGKILL);
    for (;;) pause();
  }
  if (mode == "run" && count == number &&
      system(("unset LD_PRELOAD; " + variable("FAULT_COMMAND")).c_str()) != 0)
    abort();
  int error = kind == Kind::kRead ? errorOfRead(path) : 0;
  if (mode == "fail" && count == number) error = EIO;
  if (mode == "full" && count >= number && kind == Kind::kNeedsRoom) error = ENOSPC;
  if (error != 0) errno = error;
  return error != 0;
}

// A write that fails leaves half of its bytes behind.
template <typename Write>
ssize_t writeOrFail(int fd, size_t size, Write writePart) {
  if (!fails("write", Kind::kNeedsRoom, pathOf(fd))) return writePart(size);
  const int error = errno;
  writePart(size / 2);
  errno = error;
  return -1;
}

int remounted(int result, const std::string& path, struct stat* status) {
  if (result == 0 && plan().mode == "device" && plan().covers(path)) status->st_dev += plan().number;
  return result;
}

}  // namespace

extern "C" {

int open(const char* path, int flags, ...) {
  const bool creates = (flags & O_CREAT) != 0 || (flags & O_TMPFILE) == O_TMPFILE;
  va_list rest;
  va_start(rest, flags);
  const mode_t permissions = creates ? va_arg(rest, mode_t) : 0;
  va_end(rest);
  return fails("open", creates ? Kind::kNeedsRoom : Kind::kOther, path)
             ? -1
             : REAL(open)(path, flags, permissions);
}

ssize_t read(int fd, void* bytes, size_t size) {
  return fails("read", Kind::kRead, pathOf(fd)) ? -1 : REAL(read)(fd, bytes, size);
}

ssize_t pread(int fd, void* bytes, size_t size, off_t offset) {
  return fails("read", Kind::kRead, pathOf(fd)) ? -1 : REAL(pread)(fd, bytes, size, offset);
}

ssize_t write(int fd, const void* bytes, size_t size) {
  return writeOrFail(fd, size, [&](size_t part) { return REAL(write)(fd, bytes, part); });
}

ssize_t pwrite(int fd, const void* bytes, size_t size, off_t offset) {
  return writeOrFail(fd, size, [&](size_t part) { return REAL(pwrite)(fd, bytes, part, offset); });
}

void* mmap(void* address, size_t size, int protection, int flags, int fd, off_t offset) noexcept {
  if (fd >= 0 && fails("mmap", Kind::kOther, pathOf(fd))) return MAP_FAILED;
  return REAL(mmap)(address, size, protection, flags, fd, offset);
}

// Only a power cut could tell that nothing is synced, and hundreds of runs would wait for the disk.
int fsync(int fd) { return fails("fsync", Kind::kNeedsRoom, pathOf(fd)) ? -1 : 0; }

int linkat(int from_folder, const char* from, int to_folder, const char* to, int flags) noexcept {
  return fails("link", Kind::kNeedsRoom, to) ? -1 : REAL(linkat)(from_folder, from, to_folder, to, flags);
}

int rename(const char* from, const char* to) noexcept {
  return fails("rename", Kind::kNeedsRoom, to) ? -1 : REAL(rename)(from, to);
}

// A test stands in for a second file system by having "elsewhere" in a folder's name.
int renameat2(int from_folder, const char* from, int to_folder, const char* to, unsigned flags) noexcept {
  const auto isElsewhere = [](std::string_view path) {
    return path.find("elsewhere") != std::string_view::npos;
  };
  if (isElsewhere(from) != isElsewhere(to)) return errno = EXDEV, -1;
  return fails("rename", Kind::kNeedsRoom, to) ? -1
                                               : REAL(renameat2)(from_folder, from, to_folder, to, flags);
}

int fsetxattr(int fd, const char* name, const void* value, size_t size, int flags) noexcept {
  return fails("setxattr", Kind::kNeedsRoom, pathOf(fd)) ? -1 : REAL(fsetxattr)(fd, name, value, size, flags);
}

int futimens(int fd, const timespec times[2]) noexcept {
  return fails("utimens", Kind::kOther, pathOf(fd)) ? -1 : REAL(futimens)(fd, times);
}

int unlink(const char* path) noexcept {
  return fails("unlink", Kind::kOther, path) ? -1 : REAL(unlink)(path);
}

int mkdir(const char* path, mode_t permissions) noexcept {
  return fails("mkdir", Kind::kNeedsRoom, path) ? -1 : REAL(mkdir)(path, permissions);
}

int stat(const char* path, struct stat* status) noexcept {
  return remounted(REAL(stat)(path, status), path, status);
}

int lstat(const char* path, struct stat* status) noexcept {
  return remounted(REAL(lstat)(path, status), path, status);
}

int fstat(int fd, struct stat* status) noexcept {
  return remounted(REAL(fstat)(fd, status), pathOf(fd), status);
}

}  // extern "C"
