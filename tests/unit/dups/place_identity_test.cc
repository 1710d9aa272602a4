#include <gtest/gtest.h>

#include <random>

#include "libmicc/dups/file_identity.h"

namespace micc {
namespace {

constexpr int64_t kOneSecond = 1'000'000'000;
constexpr int64_t kSomeTime = 1'700'000'001 * kOneSecond + 123'456'789;

// Each letter of `mount` is another device.
FileIdentity seenOn(std::string_view type, char mount, const std::string& name, uint64_t inode = 1) {
  Volume volume = type == "ext4" ? localVolume() : volumeOfType(type);
  volume.storage = {mount};
  volume.mount_point = {'/', mount};
  volume.root = "/";
  const std::string path = volume.mount_point + '/' + name;
  return {std::make_shared<const Volume>(volume),
          path,
          {static_cast<uint64_t>(mount), inode, 1000, kSomeTime, kSomeTime},
          true,
          true};
}

bool areCopies(const FileIdentity& one, const FileIdentity& other) {
  EXPECT_EQ(areTwoFiles(one, other, true), areTwoFiles(other, one, true));
  return areTwoFiles(one, other, true);
}

TEST(Identity, InodesDecideOnLocalFileSystems) {
  EXPECT_TRUE(areCopies(seenOn("ext4", 'a', "x"), seenOn("ext4", 'a', "y", 2)));
  EXPECT_TRUE(areCopies(seenOn("ext4", 'a', "x"), seenOn("ext4", 'b', "x", 2)));
  EXPECT_FALSE(areCopies(seenOn("ext4", 'a', "x"), seenOn("ext4", 'a', "y")));
  FileIdentity elsewhere = seenOn("ext4", 'b', "x");
  EXPECT_FALSE(areCopies(seenOn("ext4", 'a', "x"), elsewhere));
  ++elsewhere.stamp.changed_ns;
  EXPECT_TRUE(areCopies(seenOn("ext4", 'a', "x"), elsewhere));
}

TEST(Identity, OneFileIsNeverTwoHoweverItsTimesAreDistorted) {
  constexpr std::array<int64_t, 6> kTicks = {1, 100, 1000, 10'000'000, kOneSecond, 2 * kOneSecond};
  const std::array<std::string_view, 6> types = {"fuse.sshfs",    "cifs",    "nfs4",
                                                 "fuse.mergerfs", "overlay", "fuse.other"};
  std::mt19937_64 random(1);
  for (int round = 0; round < 5000; ++round) {
    FileIdentity direct = seenOn("ext4", 'a', "x");
    direct.stamp.modified_ns += static_cast<int64_t>(random() % (1000 * kOneSecond));
    direct.stamp.changed_ns = direct.stamp.modified_ns + static_cast<int64_t>(random() % (1000 * kOneSecond));
    const bool on_fat = random() % 2;
    if (on_fat) direct.stamp.modified_ns -= direct.stamp.modified_ns % kTicks[3 + random() % 3];
    const auto view = [&](char mount) {
      FileIdentity seen = seenOn(types[random() % types.size()], mount, {mount}, random());
      const int64_t tick = kTicks[random() % kTicks.size()];
      const int64_t up = random() % 2 ? tick - 1 : 0;
      const int64_t zone = on_fat ? (static_cast<int64_t>(random() % 105) - 48) * 900 * kOneSecond : 0;
      seen.stamp.modified_ns = (direct.stamp.modified_ns + up) / tick * tick + zone;
      const bool real = seen.volume->change_times && tick < kOneSecond;
      seen.stamp.changed_ns = real ? (direct.stamp.changed_ns + up) / tick * tick : seen.stamp.modified_ns;
      return seen;
    };
    const FileIdentity first = view('b');
    ASSERT_FALSE(areCopies(direct, first)) << round;
    ASSERT_FALSE(areCopies(first, view('c'))) << round;
  }
}

TEST(Identity, TimesTellACopyOnAShare) {
  const FileIdentity local = seenOn("ext4", 'a', "x");
  const auto later = [](std::string_view type, int64_t FileStamp::*time) {
    FileIdentity copy = seenOn(type, 'b', "y");
    copy.stamp.*time += 5 * kOneSecond;
    return copy;
  };
  for (const char* type : {"fuse.sshfs", "cifs", "nfs", "fuse.mergerfs"})
    EXPECT_TRUE(areCopies(local, later(type, &FileStamp::modified_ns))) << type;
  EXPECT_TRUE(areCopies(local, later("nfs", &FileStamp::changed_ns)));
  EXPECT_FALSE(areCopies(local, later("cifs", &FileStamp::changed_ns)));
  EXPECT_TRUE(areCopies(seenOn("cifs", 'b', "z"), later("cifs", &FileStamp::changed_ns)));
  EXPECT_FALSE(areCopies(local, later("fuse.rclone", &FileStamp::modified_ns)));
  EXPECT_TRUE(areTwoFiles(local, seenOn("fuse.rclone", 'b', "y"), false));

  FileIdentity cached = later("nfs", &FileStamp::modified_ns);
  cached.fresh = false;
  EXPECT_FALSE(areCopies(local, cached));
  FileIdentity clamped = seenOn("cifs", 'b', "y");
  clamped.stamp.modified_ns = 315'532'800 * kOneSecond;
  EXPECT_FALSE(areCopies(local, clamped));
}

TEST(Identity, ListedNamesTellACopyOnADrive) {
  const FileIdentity clip = seenOn("fuseblk", 'a', "Été.mp4");
  EXPECT_TRUE(areCopies(clip, seenOn("fuseblk", 'a', "other.mp4")));
  EXPECT_TRUE(areCopies(clip, seenOn("vfat", 'b', "Été.mp4")));
  EXPECT_TRUE(areCopies(clip, seenOn("ext4", 'b', "Été.mp4")));
  EXPECT_FALSE(areCopies(clip, seenOn("fuseblk", 'a', "e\u0301te\u0301.MP4", 2)));
  FileIdentity short_name = seenOn("fuseblk", 'a', "ETE~1.MP4", 2);
  short_name.listed = false;
  EXPECT_FALSE(areCopies(clip, short_name));
}

TEST(Identity, ANameInAPoolStandsForEveryBranch) {
  FileIdentity branch = seenOn("ext4", 'a', "disk2/films/x");
  branch.stamp.modified_ns += 5 * kOneSecond;
  for (const char* type : {"fuse.mergerfs", "overlay"}) {
    EXPECT_FALSE(areTwoFiles(seenOn(type, 'b', "films/x"), branch, false));
    EXPECT_TRUE(areCopies(seenOn(type, 'b', "films/y"), branch));
  }
}

}  // namespace
}  // namespace micc
