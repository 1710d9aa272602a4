#include "libmicc/tidy/file_traits.h"

#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <array>
#include <cerrno>

#include "libmicc/io/error.h"
#include "libmicc/io/file_system.h"

namespace micc {
namespace {

timespec timespecOf(int64_t nanoseconds) {
  constexpr int64_t kSecond = 1'000'000'000;
  const int64_t rest = (nanoseconds % kSecond + kSecond) % kSecond;
  return {(nanoseconds - rest) / kSecond, rest};
}

}  // namespace

FileTraits readTraits(const std::string& path) {
  struct stat status {};
  if (lstat(path.c_str(), &status) != 0) throw FileError::fromErrno(path, "cannot examine");
  std::optional<ExtendedAttributes> attributes = readExtendedAttributes(path);
  if (!attributes) throw FileError(path, "its extended attributes cannot be read");
  return {status.st_mode & ALLPERMS,     status.st_uid,         status.st_gid, nanosecondsOf(status.st_atim),
          nanosecondsOf(status.st_mtim), std::move(*attributes)};
}

bool applyTraits(int fd, const FileTraits& traits, const std::string& name) {
  bool all = true;
  const auto note = [&](int result) {
    if (result == 0) return;
    if (errno != EPERM && errno != EACCES && errno != ENOTSUP && errno != ENOSYS && errno != EINVAL)
      throw FileError::fromErrno(name, "cannot set its times, mode and attributes");
    all = false;
  };
  // A new file inherits this from its folder.
  fremovexattr(fd, "system.posix_acl_access");
  // In this order, since a new owner clears some bits and attributes, and the mode may forbid writing.
  note(fchown(fd, traits.owner, traits.group));
  for (const auto& [key, value] : traits.attributes)
    note(fsetxattr(fd, key.c_str(), value.data(), value.size(), 0));
  note(fchmod(fd, traits.mode));
  const std::array times = {timespecOf(traits.accessed_ns), timespecOf(traits.modified_ns)};
  note(futimens(fd, times.data()));
  return all;
}

}  // namespace micc
