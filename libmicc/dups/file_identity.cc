#include "libmicc/dups/file_identity.h"

#include <algorithm>
#include <cstdlib>

#include "libmicc/dups/folder_listing.h"

namespace micc {
namespace {

constexpr int64_t kSecondNs = 1'000'000'000;
constexpr int64_t kHourNs = 3600 * kSecondNs;
// FAT's times are even seconds.
constexpr int64_t kCoarsestTickNs = 2 * kSecondNs;
// FAT and exFAT store local time, to 10 ms at best, and two readers can take it to be that of any two zones.
constexpr int64_t kFinestFatTickNs = kSecondNs / 100;
constexpr int64_t kZoneStepNs = kHourNs / 4;
constexpr int64_t kLargestZoneShiftNs = 26 * kHourNs;
// Times before 3 January 1980 or after 2038 are clamped or wrapped by some formats.
constexpr int64_t kEarliestSafeNs = 315'705'600 * kSecondNs;
constexpr int64_t kLatestSafeNs = int64_t{INT32_MAX} * kSecondNs;

// The coarsest unit to which this time may have been rounded.
int64_t tickOf(int64_t time) {
  if (time % kCoarsestTickNs == 0) return kCoarsestTickNs;
  int64_t tick = kSecondNs;
  while (time % tick != 0) tick /= 10;
  return tick;
}

// Whether two file systems cannot be showing one time.
bool areTwoTimes(int64_t one, int64_t other) {
  if (std::min(one, other) < kEarliestSafeNs || std::max(one, other) > kLatestSafeNs) return false;
  const int64_t gap = std::abs(one - other);
  const bool maybe_fat = one % kFinestFatTickNs == 0 && other % kFinestFatTickNs == 0;
  const int64_t zone_shift =
      maybe_fat ? std::min((gap + kZoneStepNs / 2) / kZoneStepNs * kZoneStepNs, kLargestZoneShiftNs) : 0;
  // One may have been rounded up and the other down.
  return std::abs(gap - zone_shift) > std::max(tickOf(one), tickOf(other));
}

// Whole seconds betray a layer below that has no such time, and gives another in its place.
bool hasChangeTime(const FileIdentity& file) {
  return file.volume->change_times && file.stamp.changed_ns % kSecondNs != 0;
}

bool differInTimes(const FileIdentity& one, const FileIdentity& other) {
  if (!one.fresh || !other.fresh || !one.volume->fresh_times || !other.volume->fresh_times) return false;
  const FileStamp& first = one.stamp;
  const FileStamp& second = other.stamp;
  // One file system distorts the times of one file in one way, unless it is made of several.
  if (one.host == other.host && first.device == second.device && !one.volume->pool)
    return first.modified_ns != second.modified_ns || first.changed_ns != second.changed_ns;
  return areTwoTimes(first.modified_ns, second.modified_ns) ||
         (hasChangeTime(one) && hasChangeTime(other) && areTwoTimes(first.changed_ns, second.changed_ns));
}

// A name that its folder does not list may be another spelling, or the short form, of one that it does.
bool areTwoEntries(const FileIdentity& one, const FileIdentity& other) {
  return one.volume->plain_names && other.volume->plain_names && one.listed && other.listed &&
         foldName(one.volume->innerPath(one.path)) != foldName(other.volume->innerPath(other.path));
}

// Under one name a pool can show the times of one branch's file, the bytes of another, and remove them all.
bool mayBeBranchOf(const FileIdentity& file, const FileIdentity& pooled) {
  return pooled.volume->pool &&
         (file.host != pooled.host || file.volume->storage != pooled.volume->storage) &&
         file.path.ends_with(pooled.volume->innerPath(pooled.path));
}

}  // namespace

bool areTwoFiles(const FileIdentity& one, const FileIdentity& other, bool same_bytes) {
  const bool same_host = one.host == other.host;
  if ((same_host && one.path == other.path) || mayBeBranchOf(one, other) || mayBeBranchOf(other, one))
    return false;
  if (one.volume->true_inodes && other.volume->true_inodes) {
    // Two nodes may be one machine, or share its disks. One file shows the same number and time to both.
    if (!same_host) return one.stamp.inode != other.stamp.inode || !same_bytes || differInTimes(one, other);
    // An image that is mounted twice, or a snapshot, repeats inodes and times on another device.
    return one.stamp.inode != other.stamp.inode ||
           (one.stamp.device != other.stamp.device && one.stamp.changed_ns != other.stamp.changed_ns);
  }
  if (!same_bytes || differInTimes(one, other)) return true;
  if (!same_host) return false;
  if (one.volume->storage == other.volume->storage) return areTwoEntries(one, other);
  return one.volume->own_storage && other.volume->own_storage;
}

}  // namespace micc
