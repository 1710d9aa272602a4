// The mounted file systems, and what each can show about the identity of its files.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string>

namespace micc {

// As made by default, it is of an unknown kind and shows nothing.
struct Volume {
  bool true_inodes = false;   // see hasTrueInodes()
  bool own_storage = false;   // it shows no file of another volume
  bool plain_names = false;   // two entries of its folders are never one file in disguise
  bool fresh_times = false;   // once a file is open, its time of modification is the real one
  bool change_times = false;  // and so is its time of status change
  bool pool = false;          // it lays several folders, its branches, over each other
  bool snapshot = false;

  std::string storage = {};  // the same for two mounts of one device or image
  std::string origin = {};   // what a share or a pool shows, such as "host:/folder"
  std::string mount_point = {};
  std::string root = {};  // the folder of the file system that is mounted there

  // The path from the top of the file system, given an absolute one without links.
  std::string innerPath(const std::string& path) const;
};

// One with true inodes.
Volume localVolume();
// Any other, by its type as /proc/mounts gives it.
Volume volumeOfType(std::string_view type);

class VolumeTable {
 public:
  // The volume that holds the file at `path`, which statx() has found on this mount and device.
  std::shared_ptr<const Volume> find(const std::string& path, uint64_t mount_id, uint64_t device);

 private:
  std::map<std::pair<uint64_t, uint64_t>, std::shared_ptr<const Volume>> known_;
};

}  // namespace micc
