#include "libmicc/io/file.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <bit>
#include <cerrno>
#include <filesystem>
#include <utility>

#include "libmicc/io/error.h"
#include "libmicc/io/file_system.h"

namespace micc {
namespace {

static_assert(std::endian::native == std::endian::little, "MICC's files hold values in memory order");

constexpr size_t kBufferBytes = size_t{1} << 18;

FileHandle openFile(const std::string& path, int flags, std::string_view doing) {
  FileHandle handle(open(path.c_str(), flags | O_CLOEXEC, 0666));
  if (handle.get() < 0) throw FileError::fromErrno(path, doing);
  return handle;
}

std::string descriptorPath(int fd) { return "/proc/self/fd/" + std::to_string(fd); }

bool namesDescriptor(const std::string& path) {
  return path == "/dev/stdout" || path == "/dev/stderr" || path.starts_with("/dev/fd/") ||
         path.starts_with("/proc/self/fd/");
}

std::string folderOf(const std::string& path) { return std::filesystem::path(path).parent_path(); }

// A hidden name beside `target` that no other process on this or another host is using.
std::string temporaryBeside(const std::string& target) {
  uint64_t random = 0;
  if (getentropy(&random, sizeof random) != 0) throw FileError::fromErrno(target, "cannot create");
  return folderOf(target) + "/.micc-" + std::to_string(random) + ".tmp";
}

void writeAll(int fd, std::string_view bytes, const std::string& name) {
  while (!bytes.empty()) {
    const ssize_t written = write(fd, bytes.data(), bytes.size());
    if (written < 0 && errno != EINTR) throw FileError::fromErrno(name, "cannot write");
    if (written > 0) bytes.remove_prefix(written);
  }
}

struct stat statusOf(const Input& input) {
  struct stat status {};
  if (fstat(input.fd(), &status) != 0) throw FileError::fromErrno(input.name(), "cannot read");
  return status;
}

}  // namespace

size_t readAllAt(int fd, uint64_t position, std::span<char> buffer, const std::string& name) {
  size_t filled = 0;
  while (filled < buffer.size()) {
    const ssize_t got =
        pread(fd, &buffer[filled], buffer.size() - filled, static_cast<off_t>(position + filled));
    if (got == 0) break;
    if (got < 0 && errno != EINTR) throw FileError::fromErrno(name, "cannot read");
    if (got > 0) filled += got;
  }
  return filled;
}

FileHandle::~FileHandle() {
  if (fd_ >= 0) close(fd_);
}

Input::Input(const std::string& path)
    : name_(path == "-" ? "standard input" : path),
      handle_(path == "-" ? FileHandle(dup(STDIN_FILENO)) : openFile(path, O_RDONLY, "cannot open")) {}

size_t Input::readSome(std::span<char> buffer) {
  if (const size_t length = peeked_.copy(buffer.data(), buffer.size())) {
    peeked_.erase(0, length);
    return length;
  }
  if (memory_.data() != nullptr) {
    const size_t length = memory_.copy(buffer.data(), buffer.size());
    memory_.remove_prefix(length);
    return length;
  }
  const ssize_t got = TEMP_FAILURE_RETRY(::read(fd(), buffer.data(), buffer.size()));
  if (got < 0) throw FileError::fromErrno(name_, "cannot read");
  return got;
}

size_t Input::read(std::span<char> buffer) {
  size_t filled = 0;
  for (size_t got = 1; got > 0 && filled < buffer.size(); filled += got)
    got = readSome(buffer.subspan(filled));
  return filled;
}

std::string_view Input::peek(size_t count) {
  std::string bytes(count, '\0');
  bytes.resize(read(bytes));
  return std::string_view(peeked_.insert(0, bytes)).substr(0, count);
}

bool Input::waitForBytes(double seconds) const {
  pollfd ready{fd(), POLLIN, 0};
  return !peeked_.empty() || poll(&ready, 1, static_cast<int>(seconds * 1000)) > 0;
}

std::optional<uint64_t> Input::position() const {
  const off_t position = lseek(fd(), 0, SEEK_CUR);
  return position < 0 ? std::nullopt : std::optional<uint64_t>(position - peeked_.size());
}

void Input::skipTo(uint64_t position) {
  peeked_.clear();
  if (lseek(fd(), static_cast<off_t>(position), SEEK_SET) < 0)
    throw FileError::fromErrno(name_, "cannot seek");
  // The kernel takes skips for random access and stops reading ahead. It heeds only a short request.
  constexpr uint64_t kRequestBytes = 128 << 10;
  constexpr uint64_t kAheadBytes = 8 << 20;
  for (requested_ = std::max(requested_, position); requested_ < position + kAheadBytes;
       requested_ += kRequestBytes) {
    prefetch({requested_, kRequestBytes});
  }
}

size_t Input::readAt(uint64_t position, std::span<char> buffer) const {
  return readAllAt(fd(), position, buffer, name_);
}

void Input::prefetch(Extent extent) const {
  posix_fadvise(fd(), static_cast<off_t>(extent.position), static_cast<off_t>(extent.size),
                POSIX_FADV_WILLNEED);
}

uint64_t Input::size() const { return statusOf(*this).st_size; }

Input Input::seekable(const std::string& path) {
  Input input(path);
  if (S_ISREG(statusOf(input).st_mode)) return input;
  ScratchFile copy;
  std::string part(kBufferBytes, '\0');
  while (const size_t got = input.read(part)) copy.append({part.data(), got});
  input.handle_ = openFile(copy.path(), O_RDONLY, "cannot open");
  return input;
}

std::string Input::readAll() {
  std::string all;
  std::string part(kBufferBytes, '\0');
  while (const size_t got = read(part)) all.append(part, 0, got);
  return all;
}

Output::Output(const std::string& path) : name_(path == "-" ? "standard output" : path) {
  struct stat existing {};
  const bool exists = path != "-" && stat(path.c_str(), &existing) == 0;
  if (path == "-") {
    handle_ = FileHandle(dup(STDOUT_FILENO));
  } else if (namesDescriptor(path) || (exists && !S_ISREG(existing.st_mode))) {
    handle_ = openFile(path, O_WRONLY | O_APPEND, "cannot write");
  } else {
    std::error_code error;
    target_ = std::filesystem::weakly_canonical(std::filesystem::absolute(path, error), error);
    if (error) throw FileError(path, "cannot create: " + error.message(), error.value());
    handle_ = FileHandle(open(folderOf(target_).c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, 0666));
    if (handle_.get() < 0 && errno == EOPNOTSUPP) {  // NFS has no nameless files
      temporary_ = temporaryBeside(target_);
      handle_ = FileHandle(open(temporary_.c_str(), O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, 0666));
    }
    if (handle_.get() < 0) throw FileError::fromErrno(path, "cannot create");
    if (exists) fchmod(handle_.get(), existing.st_mode & 0777);
  }
}

Output::~Output() {
  if (!temporary_.empty()) unlink(temporary_.c_str());
}

void Output::write(std::string_view bytes) {
  if (buffer_.size() + bytes.size() > kBufferBytes) flush();
  if (bytes.size() > kBufferBytes) {
    writeAll(handle_.get(), bytes, name_);
  } else {
    buffer_.append(bytes);
  }
}

void Output::flush() {
  writeAll(handle_.get(), buffer_, name_);
  buffer_.clear();
}

void Output::commit() {
  flush();
  if (!target_.empty()) {
    if (fsync(handle_.get()) != 0) throw FileError::fromErrno(name_, "cannot write");
    if (temporary_.empty()) {
      temporary_ = temporaryBeside(target_);
      if (linkat(AT_FDCWD, descriptorPath(handle_.get()).c_str(), AT_FDCWD, temporary_.c_str(),
                 AT_SYMLINK_FOLLOW) != 0) {
        throw FileError::fromErrno(name_, "cannot create");
      }
    }
  }
  if (close(handle_.release()) != 0) throw FileError::fromErrno(name_, "cannot write");
  if (!target_.empty()) {
    if (rename(temporary_.c_str(), target_.c_str()) != 0) throw FileError::fromErrno(name_, "cannot create");
    temporary_.clear();
  }
}

bool Output::isTerminal() const { return isatty(handle_.get()) != 0; }

ScratchFile::ScratchFile(const std::function<void(const std::string&)>& whileNamed)
    : name_("a scratch file in " + temporaryFolder() + " ($TMPDIR)") {
  std::string path = temporaryFolder() + "/micc-XXXXXX";
  handle_ = FileHandle(mkostemp(path.data(), O_CLOEXEC));
  if (handle_.get() < 0) throw FileError::fromErrno(name_, "cannot create");
  if (whileNamed) whileNamed(path);
  unlink(path.c_str());
}

std::string ScratchFile::path() const { return descriptorPath(handle_.get()); }

std::string ScratchFile::heldPath() const {
  return "/proc/" + std::to_string(getpid()) + "/fd/" + std::to_string(handle_.get());
}

bool isHeldFile(std::string_view path) {
  return path.starts_with("/proc/") && path.substr(0, path.rfind('/')).ends_with("/fd");
}

Extent ScratchFile::append(std::string_view bytes) {
  writeAll(handle_.get(), bytes, name_);
  return {std::exchange(size_, size_ + bytes.size()), bytes.size()};
}

std::string ScratchFile::read(Extent extent) const {
  std::string bytes(extent.size, '\0');
  if (readAllAt(handle_.get(), extent.position, bytes, name_) < bytes.size())
    throw FileError(name_, "cut short", EIO);
  return bytes;
}

MappedFile::MappedFile(const std::string& path) {
  const Input input = Input::seekable(path);
  name_ = input.name();
  const size_t size = input.size();
  if (size == 0) return;
  void* address = mmap(nullptr, size, PROT_READ, MAP_SHARED, input.fd(), 0);
  if (address == MAP_FAILED) throw FileError::fromErrno(name_, "cannot map");
  bytes_ = {static_cast<const char*>(address), size};
}

MappedFile::~MappedFile() {
  if (!bytes_.empty()) munmap(const_cast<char*>(bytes_.data()), bytes_.size());
}

void syncFolder(const std::string& path) {
  const FileHandle folder = openFile(path, O_RDONLY | O_DIRECTORY, "cannot open");
  if (fsync(folder.get()) != 0) throw FileError::fromErrno(path, "cannot write");
}

}  // namespace micc
