// Where the bytes of a video come from. Needs no FFmpeg.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>

namespace micc {

class ByteSource {
 public:
  virtual ~ByteSource() = default;

  // For messages. Only its extension has any effect on reading.
  virtual const std::string& name() const = 0;

  // Nullopt for a live stream, which can be read only once. The demuxer then makes no jumps.
  virtual std::optional<int64_t> size() const = 0;

  // Fills `buffer` and returns its size, or less at the end. A live stream gives what has come, and 0 only at
  // its end. Throws FileError.
  virtual size_t readAt(int64_t position, std::span<char> buffer) = 0;
};

// The one way to the bytes of a video that has a path: a regular file, or a member of an archive. Throws
// FileError, and NotVideoError for a pipe or a device, which it does not open (see pipe_copies.h).
std::shared_ptr<ByteSource> openSource(const std::string& path);

}  // namespace micc
