// Telling whether files hold the same bytes.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "libmicc/library/catalogue_rows.h"
#include "libmicc/video/byte_source.h"
#include "libmicc/video/video.h"

namespace micc {

class DigestReader {
 public:
  // FileError unless `path` is a regular file or a member of an archive. Does not block on a FIFO.
  explicit DigestReader(const std::string& path);

  // As the file was when it was opened.
  const FileStamp& stamp() const { return stamp_; }

  // A hash of evenly spaced parts, 1 MB in all. It can prove that files differ, not that they are equal.
  uint64_t sample() const;
  ContentHash hash(const Heartbeat& heartbeat = {}) const;

  // Throws a passing fault if the file has been written to or replaced since it was opened.
  void requireUnchanged() const;

 private:
  std::string_view read(int64_t offset, std::span<char> buffer) const;

  std::string path_;
  FileStamp stamp_;
  std::shared_ptr<ByteSource> source_;  // null for a file on a node, which that node reads
};

// It starts with a letter, so that no spreadsheet takes it for a number.
std::string hashText(const ContentHash& hash);
std::optional<ContentHash> hashFromText(std::string_view text);

}  // namespace micc
