#include "libmicc/library/library_file.h"

#include <linux/magic.h>
#include <sys/stat.h>
#include <sys/vfs.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <filesystem>

#include "libmicc/io/error.h"
#include "libmicc/io/file_system.h"
#include "libmicc/library/hosted_files.h"
#include "libmicc/video/members.h"

namespace micc {
namespace {

constexpr std::array<std::string_view, 7> kStatusNames = {"indexed",   "partial", "no-picture", "failed",
                                                          "not-video", "offline", "changed"};

}  // namespace

std::string_view statusName(Status status) { return kStatusNames.at(static_cast<size_t>(status)); }

Status statusNamed(std::string_view name) {
  const auto found = std::ranges::find(kStatusNames, name);
  if (found == kStatusNames.end()) throw UsageError("there is no status '" + std::string(name) + "'");
  return static_cast<Status>(found - kStatusNames.begin());
}

FileStamp stampOf(const struct stat& status) {
  return {status.st_dev, status.st_ino, status.st_size, nanosecondsOf(status.st_mtim),
          nanosecondsOf(status.st_ctim)};
}

std::optional<FileStamp> stampOf(const std::string& path, std::optional<int64_t> trusted_size) {
  if (const std::optional<HostedName> hosted = splitHostedName(path)) {
    const HostedStatus found = statusOnHost(*hosted, trusted_size);
    errno = found.error;
    return found.stamp;
  }
  struct stat status {};
  if (!statSource(path, status, trusted_size)) return std::nullopt;
  return stampOf(status);
}

bool isMissing(const std::string& path) { return !stampOf(path) && (errno == ENOENT || errno == ENOTDIR); }

bool isSymbolicLink(const std::string& path) {
  if (const std::optional<HostedName> hosted = splitHostedName(path)) return statusOnHost(*hosted).is_link;
  std::error_code unknown;
  return std::filesystem::is_symlink(path, unknown);
}

bool hasHardLinks(const std::string& path) {
  if (const std::optional<HostedName> hosted = splitHostedName(path))
    return statusOnHost(*hosted).has_hard_links;
  std::error_code absent;
  return std::filesystem::hard_link_count(path, absent) > 1 && !absent;
}

// That takes a real time of change. FAT, exFAT and sshfs have none, and count in steps of at least 10 ms.
// Others that have none, such as some FUSE file systems and SMB servers, repeat the time of modification.
bool stampShowsEveryWrite(const std::string& path, const FileStamp& stamp) {
  constexpr int64_t kFatStepNs = 10'000'000;
  if (stamp.changed_ns % kFatStepNs == 0) return false;
  if (stamp.changed_ns != stamp.modified_ns) return true;
  if (const std::optional<HostedName> hosted = splitHostedName(path))
    return statusOnHost(*hosted).shows_every_write;
  struct statfs system {};
  return hasTrueInodes(path) ||
         (statfs(path.c_str(), &system) == 0 &&
          (system.f_type == NFS_SUPER_MAGIC || system.f_type == OVERLAYFS_SUPER_MAGIC));
}

std::string libraryPath(const std::string& path) {
  namespace fs = std::filesystem;
  if (const std::optional<HostedName> hosted = splitHostedName(path)) return resolveOnHost(*hosted);
  // A link to an archive is a name of its own, as one to a video is.
  if (const std::optional<MemberPath> inside = splitMemberPath(path))
    return libraryPath(inside->archive) + (inside->member.empty() ? "" : '/' + inside->member);
  const fs::path absolute = fs::absolute(path);
  std::error_code error;
  fs::path resolved = fs::is_directory(absolute, error)
                          ? fs::canonical(absolute, error)
                          : fs::weakly_canonical(absolute.parent_path(), error) / absolute.filename();
  resolved = (error ? absolute : resolved).lexically_normal();
  return resolved.has_filename() ? resolved : resolved.parent_path();
}

}  // namespace micc
