// Reading the fields of a binary format, from memory or from a file of any size.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace micc {

// A field runs past the end of what holds it, or has a value that the format rules out.
struct MalformedBytes {};

class ByteWindow {
 public:
  static constexpr size_t kMostBytes = 64 << 10;
  // Valid until the next call. `size` is at most kMostBytes.
  virtual std::string_view view(uint64_t position, size_t size) = 0;

 protected:
  ~ByteWindow() = default;
};

// The bytes that are still to be read. Asking for more than there are throws MalformedBytes.
class ByteCursor {
 public:
  ByteCursor() = default;
  ByteCursor(std::string_view memory) : memory_(memory.data()), end_(memory.size()) {}
  ByteCursor(const std::string& memory) : ByteCursor(std::string_view(memory)) {}
  ByteCursor(ByteWindow& file, uint64_t begin, uint64_t end) : file_(&file), begin_(begin), end_(end) {}

  uint64_t position() const { return begin_; }
  uint64_t size() const { return end_ - begin_; }
  bool empty() const { return begin_ == end_; }

  // Up to `most` bytes, valid until the file is read again.
  std::string_view peek(size_t most) const;
  bool startsWith(std::string_view prefix) const { return peek(prefix.size()) == prefix; }

  ByteCursor take(uint64_t size);
  ByteCursor takeUpTo(uint64_t most) { return take(most < size() ? most : size()); }
  ByteCursor takeAll() { return take(size()); }
  ByteCursor& skip(uint64_t size);
  uint64_t bigEndian(int bytes);
  uint64_t littleEndian(int bytes);
  unsigned byte() { return bigEndian(1); }

  // These leave the cursor where it is.
  std::string text() const;
  uint64_t hash(uint64_t seed = 0) const;
  // All zeros, all 0xFF or all spaces.
  bool isBlank() const;
  bool isAll(char fill) const;

 private:
  ByteWindow* file_ = nullptr;
  const char* memory_ = nullptr;
  uint64_t begin_ = 0;
  uint64_t end_ = 0;
};

// The hash of a sequence, from that of its beginning and that of one more thing.
uint64_t extendHash(uint64_t before, uint64_t next);

}  // namespace micc
