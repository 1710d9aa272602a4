#include "libmicc/io/file_system.h"

#include <linux/magic.h>
#include <sys/vfs.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstdlib>
#include <filesystem>

namespace micc {

bool hasTrueInodes(const std::string& path) {
  constexpr uint32_t kZfs = 0x2fc12fc1, kBcachefs = 0xca451a4e, kJfs = 0x3153464a, kHfsPlus = 0x482b,
                     kNtfs3 = 0x7366746e;
  // Not overlayfs, which shows files that can also be reached in its layers. ext2 and ext3 count as ext4.
  constexpr auto kTypes = std::to_array<uint32_t>(
      {EXT4_SUPER_MAGIC, XFS_SUPER_MAGIC, BTRFS_SUPER_MAGIC, F2FS_SUPER_MAGIC, REISERFS_SUPER_MAGIC,
       NILFS_SUPER_MAGIC, TMPFS_MAGIC, RAMFS_MAGIC, SQUASHFS_MAGIC, kZfs, kBcachefs, kJfs, kHfsPlus, kNtfs3});
  struct statfs status {};
  return statfs(path.c_str(), &status) == 0 &&
         std::ranges::count(kTypes, static_cast<uint32_t>(status.f_type)) > 0;
}

std::string temporaryFolder() {
  const char* folder = std::getenv("TMPDIR");
  return std::filesystem::absolute(folder != nullptr && *folder != '\0' ? folder : "/tmp");
}

}  // namespace micc
