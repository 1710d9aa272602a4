// Reading and writing bytes. Every failure is a FileError. The path "-" is stdin or stdout.
#pragma once

#include <cstdint>
#include <cstring>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace micc {

// Views an array of plain values as bytes, to hash it or put it in a `bytes` field. MICC is little-endian.
template <typename Array>
std::string_view asBytes(const Array& values) {
  return {reinterpret_cast<const char*>(std::data(values)), std::size(values) * sizeof(*std::data(values))};
}

// The inverse of asBytes().
template <typename Value>
void appendValues(std::string_view bytes, std::vector<Value>& values) {
  const size_t count = bytes.size() / sizeof(Value);
  if (count == 0) return;
  values.resize(values.size() + count);
  std::memcpy(&values[values.size() - count], bytes.data(), count * sizeof(Value));
}

// Owns a file descriptor.
class FileHandle {
 public:
  explicit FileHandle(int fd = -1) : fd_(fd) {}
  FileHandle(FileHandle&& other) noexcept : fd_(std::exchange(other.fd_, -1)) {}
  FileHandle& operator=(FileHandle&& other) noexcept {
    std::swap(fd_, other.fd_);
    return *this;
  }
  ~FileHandle();

  int get() const { return fd_; }
  int release() { return std::exchange(fd_, -1); }

 private:
  int fd_;
};

// Fills `buffer` from `position` on and returns its size, or less at the end. `name` is for messages.
size_t readAllAt(int fd, uint64_t position, std::span<char> buffer, const std::string& name);

// Some consecutive bytes of a file.
struct Extent {
  uint64_t position = 0;
  size_t size = 0;
};

// A file or pipe, read from start to end.
class Input {
 public:
  explicit Input(const std::string& path);
  // Reads `bytes`, which must outlive it. It has no fd().
  Input(std::string name, std::string_view bytes) : name_(std::move(name)), memory_(bytes) {}
  // For readAt() and size(). A pipe is first copied to a ScratchFile.
  static Input seekable(const std::string& path);

  // Fills `buffer` and returns its size, or less at the end of the input.
  size_t read(std::span<char> buffer);
  std::string readAll();
  // The next `count` bytes, or less at the end. They are still to be read.
  std::string_view peek(size_t count);
  // As read(), but gives what a pipe has without waiting for more. 0 only at the end.
  size_t readSome(std::span<char> buffer);
  // Whether readSome() would return at once. A signal ends the wait.
  bool waitForBytes(double seconds) const;

  // For reading a file out of order. position() is that of the next read(), and nothing for a pipe.
  std::optional<uint64_t> position() const;
  void skipTo(uint64_t position);
  // As read(), but thread-safe, and leaves position() alone.
  size_t readAt(uint64_t position, std::span<char> buffer) const;
  // Has the disk start on what is to be read soon.
  void prefetch(Extent extent) const;
  uint64_t size() const;

  // The path, or "standard input".
  const std::string& name() const { return name_; }
  int fd() const { return handle_.get(); }

 private:
  std::string name_;
  FileHandle handle_;
  std::string_view memory_;
  std::string peeked_;
  uint64_t requested_ = 0;  // how far skipTo() has asked the disk to read
};

// A buffered output. A regular file appears under its name at commit(), whole and flushed to disk, or not
// at all, even if the process is killed. Pipes and devices are written directly.
class Output {
 public:
  explicit Output(const std::string& path);
  Output(const Output&) = delete;
  Output& operator=(const Output&) = delete;
  ~Output();

  void write(std::string_view bytes);
  void flush();
  void commit();

  bool isTerminal() const;
  const std::string& name() const { return name_; }

 private:
  std::string name_;
  std::string target_;     // empty when writing directly
  std::string temporary_;  // empty while the file has no name
  FileHandle handle_;
  std::string buffer_;
};

// A file under $TMPDIR that has no name, so it vanishes with the process.
class ScratchFile {
 public:
  // `whileNamed` is for a library that can open only a name.
  explicit ScratchFile(const std::function<void(const std::string&)>& whileNamed = {});
  // Opens the same file again, for Input, Output or MappedFile.
  std::string path() const;
  // The same for the workers of this process too.
  std::string heldPath() const;

  // Not to be mixed with writing through path().
  Extent append(std::string_view bytes);
  // Thread-safe.
  std::string read(Extent extent) const;

 private:
  std::string name_;  // for messages
  FileHandle handle_;
  uint64_t size_ = 0;
};

// Whether it is a ScratchFile::heldPath().
bool isHeldFile(std::string_view path);

// A whole file in the address space. A pipe is first copied to a ScratchFile.
class MappedFile {
 public:
  explicit MappedFile(const std::string& path);
  MappedFile(const MappedFile&) = delete;
  MappedFile& operator=(const MappedFile&) = delete;
  ~MappedFile();

  std::string_view bytes() const { return bytes_; }
  const std::string& name() const { return name_; }

 private:
  std::string name_;
  std::string_view bytes_;
};

// Makes the creation, renaming or removal of a folder's entries survive a power cut.
void syncFolder(const std::string& path);

}  // namespace micc
