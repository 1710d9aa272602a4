// Reading tar and zip archives with libarchive. Nothing is ever written under a member's name.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "libmicc/io/error.h"
#include "libmicc/io/file.h"
#include "libmicc/video/media.h"

struct archive;
struct archive_entry;

namespace micc {

// An archive with more is refused. WebDataset's shards have some ten thousand.
constexpr int64_t kMostArchiveMembers = 1'000'000;
// So is one that unpacks to over this many times its size, and to over kFreeExpansionBytes. Video hardly
// shrinks, and a bomb shrinks a thousandfold.
constexpr int64_t kMostExpansion = 100;
constexpr int64_t kFreeExpansionBytes = 250'000'000;

// ".tar", ".zip", ".tar.gz" and so on, in any letter case.
bool hasArchiveName(std::string_view path);
// Whether a file's first kSignatureBytes are those of a tar, a zip or a compressed file.
bool hasArchiveSignature(std::string_view head);

// Without empty, "." and ".." parts, so that no name leads out of its archive.
std::string plainMemberName(std::string_view name);

struct ArchiveMember {
  std::string name;  // a plainMemberName()
  int64_t size = 0;
  std::optional<int64_t> offset = {};  // of its bytes in the archive, unless they have to be unpacked
  int64_t entry = 0;                   // the number of the entry that has them
  Media signature = {.video = false};  // what it begins like, if its name says nothing
};

struct ArchiveListing {
  // Regular files in the archive's order. Of several with one name, the last counts.
  std::vector<ArchiveMember> members;
  std::optional<FileError> fault = {};  // why there are none, or why some are lacking
};

ArchiveListing listArchive(const std::string& path);

// Goes through an archive's entries, forwards only. Every failure is a FileError about the archive.
class ArchiveReader {
 public:
  explicit ArchiveReader(const std::string& path);
  ArchiveReader(const ArchiveReader&) = delete;
  ArchiveReader& operator=(const ArchiveReader&) = delete;
  ~ArchiveReader();

  // Moves on to the next entry. False at the end.
  bool next();
  // The present entry's number; -1 before the first.
  int64_t entry() const { return number_; }
  // Nullopt if the entry is a folder, a symbolic link or the like.
  std::optional<ArchiveMember> describe();
  // The name of the member that the entry is a hard link to, if it is one.
  std::optional<std::string> linkTarget() const;
  // Reads the entry, which nothing must have read from. `member` is what describe() has said of it before.
  void unpack(const ArchiveMember& member, ScratchFile& copy);

  bool skippedDamage() const { return skipped_damage_; }
  // Of the archive, after any compression of the whole is undone.
  int64_t bytesPassed() const;
  int64_t size() const { return size_; }

 private:
  static ssize_t readBytes(archive* reader, void* self, const void** bytes);
  static int64_t seekBytes(archive* reader, void* self, int64_t offset, int whence);
  static int64_t skipBytes(archive* reader, void* self, int64_t count);
  [[noreturn]] void fail(const std::string& what) const;
  size_t read(std::span<char> buffer);

  Input input_;
  int64_t size_;
  int64_t position_ = 0;
  std::string buffer_;
  std::optional<FileError> read_error_;
  std::unique_ptr<archive, int (*)(archive*)> reader_;
  archive_entry* entry_ = nullptr;
  int64_t number_ = -1;
  bool skipped_damage_ = false;
};

}  // namespace micc
