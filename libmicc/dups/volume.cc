#include "libmicc/dups/volume.h"

#include <fmt/format.h>
#include <libmount/libmount.h>
#include <sys/statvfs.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <fstream>

#include "libmicc/io/file_system.h"

namespace micc {
namespace {

struct MountEntry {
  std::string type, source, mount_point, root;
  dev_t device = 0;
};

// Before Linux 5.8 a file does not tell its mount's id, which is then 0.
MountEntry findMount(const std::string& path, uint64_t id) {
  const std::unique_ptr<libmnt_table, decltype(&mnt_unref_table)> table(
      mnt_new_table_from_file("/proc/self/mountinfo"), mnt_unref_table);
  const std::unique_ptr<libmnt_iter, decltype(&mnt_free_iter)> position(mnt_new_iter(MNT_ITER_FORWARD),
                                                                        mnt_free_iter);
  if (!table || !position) return {};
  libmnt_fs* mount = nullptr;
  if (id == 0) {
    mount = mnt_table_find_mountpoint(table.get(), path.c_str(), MNT_ITER_BACKWARD);
  } else {
    for (libmnt_fs* next = nullptr; !mount && mnt_table_next_fs(table.get(), position.get(), &next) == 0;) {
      if (static_cast<uint64_t>(mnt_fs_get_id(next)) == id) mount = next;
    }
  }
  if (!mount) return {};
  const auto text = [](const char* field) { return field ? field : ""; };
  return {text(mnt_fs_get_fstype(mount)), text(mnt_fs_get_source(mount)), text(mnt_fs_get_target(mount)),
          text(mnt_fs_get_root(mount)), mnt_fs_get_devno(mount)};
}

// One image can be behind several loop devices.
std::string storageOf(dev_t device) {
  const std::string number = fmt::format("{}:{}", major(device), minor(device));
  std::string image;
  std::getline(std::ifstream("/sys/dev/block/" + number + "/loop/backing_file"), image);
  return image.empty() ? number : image;
}

bool isSnapshotMount(const MountEntry& mount, const std::string& path) {
  if (mount.type == "zfs") return mount.source.find('@') != std::string::npos;
  if (mount.type != "btrfs") return mount.source == "borgfs" || mount.source.starts_with("restic");
  // A subvolume that is read-only although its mount is not.
  struct statvfs status {};
  return statvfs(path.c_str(), &status) == 0 && (status.f_flag & ST_RDONLY) == 0 &&
         access(path.c_str(), W_OK) != 0 && errno == EROFS;
}

}  // namespace

std::string Volume::innerPath(const std::string& path) const {
  if (mount_point.empty() || !path.starts_with(mount_point)) return path;
  return (root == "/" ? "" : root) + path.substr(mount_point == "/" ? 0 : mount_point.size());
}

Volume localVolume() {
  return {.true_inodes = true,
          .own_storage = true,
          .plain_names = true,
          .fresh_times = true,
          .change_times = true};
}

Volume volumeOfType(std::string_view type) {
  const auto isAmong = [&](std::initializer_list<std::string_view> types) {
    return std::ranges::count(types, type) > 0;
  };
  // exfat-fuse and ntfs-3g are "fuseblk".
  if (isAmong({"fuseblk", "vfat", "msdos", "exfat", "ntfs", "udf", "iso9660", "erofs"}))
    return {.own_storage = true, .plain_names = true, .fresh_times = true};
  if (type == "overlay")
    return {.plain_names = true, .fresh_times = true, .change_times = true, .pool = true};
  if (isAmong({"fuse.mergerfs", "fuse.shfs", "fuse.unionfs", "fuse.unionfs-fuse", "fuse.mhddfs"}))
    return {.fresh_times = true, .change_times = true, .pool = true};
  if (isAmong({"nfs", "nfs4", "ceph", "virtiofs", "lustre", "fuse.glusterfs"}))
    return {.fresh_times = true, .change_times = true};
  return {.fresh_times = isAmong({"cifs", "smb3", "9p", "ecryptfs", "fuse.sshfs", "fuse.gocryptfs"})};
}

std::shared_ptr<const Volume> VolumeTable::find(const std::string& path, uint64_t mount_id, uint64_t device) {
  std::shared_ptr<const Volume>& known = known_[{mount_id, device}];
  if (known) return known;
  const MountEntry mount = findMount(path, mount_id);
  Volume volume = hasTrueInodes(path) ? localVolume() : volumeOfType(mount.type);
  volume.snapshot = isSnapshotMount(mount, path);
  volume.storage = storageOf(mount.type.empty() ? device : mount.device);
  volume.mount_point = mount.mount_point;
  if (!volume.own_storage) volume.origin = mount.source;
  volume.root = mount.root;
  return known = std::make_shared<const Volume>(std::move(volume));
}

}  // namespace micc
