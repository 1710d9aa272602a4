#include "libmicc/dups/open_files.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>

#include <cctype>
#include <cerrno>
#include <csignal>
#include <optional>
#include <utility>

#include "libmicc/dups/folder_listing.h"

namespace micc {
namespace {

// A read lease is refused exactly while the file is open for writing. It is given back at once, since a
// writer that arrives meanwhile has to wait.
std::optional<bool> leaseShowsWriter(int fd) {
  // That writer's arrival is announced by a signal. SIGIO would end the process; this one is ignored.
  if (fcntl(fd, F_SETSIG, SIGURG) != 0) return std::nullopt;
  if (fcntl(fd, F_SETLEASE, F_RDLCK) != 0) return errno == EAGAIN ? std::optional(true) : std::nullopt;
  fcntl(fd, F_SETLEASE, F_UNLCK);
  return false;
}

}  // namespace

bool WriterFinder::isBeingWritten(const FileIdentity& file, int fd) {
  // Network file systems refuse leases for reasons of their own.
  if (file.volume->plain_names) {
    if (const std::optional<bool> answer = leaseShowsWriter(fd)) return *answer;
  }
  if (!std::exchange(searched_, true)) searchProcesses();
  if (inodes_.contains({file.stamp.device, file.stamp.inode})) return true;
  // The writer may have opened it by another way, under which it has another number.
  return !file.volume->true_inodes &&
         sizes_and_seconds_.contains({file.stamp.size, file.stamp.modified_ns / 1'000'000'000});
}

void WriterFinder::searchProcesses() {
  const FolderListing processes("/proc");
  for (const ListedName& process : processes.names()) {
    if (!std::isdigit(static_cast<unsigned char>(process.name[0]))) continue;
    const FolderListing descriptors("/proc/" + process.name + "/fd");
    for (const ListedName& descriptor : descriptors.names()) {
      const std::string link = descriptors.pathOf(descriptor.name);
      // The link's permissions tell how the file was opened. Not syncing spares a wait for a dead server.
      struct stat mode {};
      struct statx file {};
      if (lstat(link.c_str(), &mode) != 0 || (mode.st_mode & S_IWUSR) == 0 ||
          statx(AT_FDCWD, link.c_str(), AT_STATX_DONT_SYNC, STATX_BASIC_STATS, &file) != 0 ||
          !S_ISREG(file.stx_mode))
        continue;
      inodes_.emplace(makedev(file.stx_dev_major, file.stx_dev_minor), file.stx_ino);
      sizes_and_seconds_.emplace(file.stx_size, file.stx_mtime.tv_sec);
    }
  }
}

}  // namespace micc
