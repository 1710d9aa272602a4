// What a library knows of a file. A path may also be the name of a file on a node (hosted_files.h).
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

struct stat;

namespace micc {

// Stands for the bytes of a video, whichever files hold them. Ids rise in order of arrival, survive merges
// and are never used again.
using ContentId = int64_t;
constexpr ContentId kNoContent = 0;

// Catalogues store these numbers, but for the last two, which come from looking at the disk.
enum class Status {
  kIndexed = 0,
  kPartial = 1,    // damaged; what could be read is indexed
  kNoPicture = 2,  // black or blank throughout
  kFailed = 3,
  kNotVideo = 4,
  kOffline = 5,  // not there now; what was indexed is still searched
  kChanged = 6,  // its size or time is no longer what was recorded
};

// "indexed", "no-picture" and so on.
std::string_view statusName(Status status);
// UsageError for any other word.
Status statusNamed(std::string_view name);

struct FileStamp {
  uint64_t device = 0;
  uint64_t inode = 0;
  int64_t size = 0;
  int64_t modified_ns = 0;
  int64_t changed_ns = 0;  // also moved by a rename, a new link or a chmod

  bool operator==(const FileStamp&) const = default;
  bool sameInode(const FileStamp& other) const { return device == other.device && inode == other.inode; }
  bool sameSizeAndTime(const FileStamp& other) const {
    return size == other.size && modified_ns == other.modified_ns;
  }
};

FileStamp stampOf(const struct stat& status);
// Follows symbolic links, and looks into archives as statSource() does. nullopt, with errno set, if the file
// cannot be reached.
std::optional<FileStamp> stampOf(const std::string& path, std::optional<int64_t> trusted_size = {});

// Whether there is certainly nothing at `path`, as opposed to its being out of reach.
bool isMissing(const std::string& path);

bool isSymbolicLink(const std::string& path);
bool hasHardLinks(const std::string& path);

// Whether any write to the file must alter its stamp, even if the time of modification is put back.
bool stampShowsEveryWrite(const std::string& path, const FileStamp& stamp);

// The name that a library has for `path`: absolute, with the links among its folders resolved. The path
// need not exist.
std::string libraryPath(const std::string& path);

// One file, however many names it has.
struct LibraryFile {
  std::string path;                      // not a symbolic link, if the file has another name
  std::vector<std::string> other_names;  // hard and symbolic links
  FileStamp stamp;                       // as it is now, or was when last seen if it is offline
  Status status = Status::kIndexed;
  std::string cause;  // of damage or failure
  ContentId content = kNoContent;
};

}  // namespace micc
