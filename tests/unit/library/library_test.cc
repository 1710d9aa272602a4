#include "libmicc/library/library.h"

#include <gmock/gmock.h>
#include <unistd.h>

#include <atomic>
#include <filesystem>
#include <thread>

#include "libmicc/library/check.h"
#include "libmicc/library/compact.h"
#include "libmicc/library/edit.h"
#include "libmicc/library/update.h"
#include "tests/unit/support.h"

namespace micc {
namespace {

using ::testing::ElementsAre;
using ::testing::IsEmpty;
using ::testing::SizeIs;

// Two seconds of a pattern that depends on `seed`.
void writeClip(const std::string& path, uint32_t seed) {
  constexpr int kSide = 64;
  std::string bytes = "YUV4MPEG2 W64 H64 F1:1 Cmono\n";
  for (uint32_t frame = 0; frame < 2; ++frame) {
    bytes += "FRAME\n";
    for (uint32_t pixel = 0; pixel < kSide * kSide; ++pixel) {
      const uint32_t cell = pixel / kSide / 4 * kSide + pixel % kSide / 4 + 5000 * (2 * seed + frame);
      bytes += static_cast<char>((cell * cell * 2654435761U) >> 24);
    }
  }
  writeFile(path, bytes);
}

class LibraryTest : public ::testing::Test {
 protected:
  std::string add(const std::string& name, uint32_t seed) {
    std::string path = libraryPath(folder_ / name);
    writeClip(path, seed);
    EXPECT_FALSE(updateLibrary(library_, {path}, {}).some_unreadable);
    return path;
  }

  TestFolder folder_;
  std::string library_ = folder_ / "lib";
};

TEST_F(LibraryTest, IdsSurviveMergesAndAreNotUsedAgain) {
  const std::string a = add("a.y4m", 1);
  const std::string b = add("b.y4m", 2);
  add("b.y4m", 3);
  const Library library(library_);
  ASSERT_THAT(library.segments(), SizeIs(1));
  EXPECT_EQ(library.contentAt(a), 1);
  EXPECT_EQ(library.contentAt(b), 3);
  EXPECT_EQ(library.video(2), std::nullopt);
  const VideoId video = library.video(3).value_or(VideoId{});
  EXPECT_EQ(library.content(video), 3);
  EXPECT_EQ(library.segments()[0].video(video.video).entry.path, b);
}

TEST_F(LibraryTest, OnlyTheQuerysOwnNameIsNoReference) {
  const std::string a = add("a.y4m", 1);
  const std::string copy = add("copy.y4m", 1);
  const std::string linked = libraryPath(folder_ / "0.y4m");
  std::filesystem::create_symlink(a, linked);
  EXPECT_THAT(updateLibrary(library_, {linked}, {.list_names = true}).names, ElementsAre(linked));
  const Library library(library_);
  const auto at = [](const std::string& path) { return ::testing::Field(&LibraryFile::path, path); };
  const std::vector<LibraryFile> files = library.references({}, "");
  ASSERT_THAT(files, ElementsAre(at(a), at(copy)));
  EXPECT_THAT(files[0].other_names, ElementsAre(linked));
  EXPECT_THAT(library.references({}, linked), ElementsAre(at(a), at(copy)));
  EXPECT_THAT(library.references({}, a), ElementsAre(at(linked), at(copy)));
  EXPECT_THAT(library.references({}, copy), ElementsAre(at(a)));

  // Other bytes with the same size and time.
  const auto time = std::filesystem::last_write_time(copy);
  writeClip(copy, 2);
  std::filesystem::last_write_time(copy, time);
  EXPECT_THAT(library.references({}, copy), ElementsAre(at(a), at(copy)));
}

TEST_F(LibraryTest, ASnapshotOutlastsLaterCommits) {
  const std::string a = add("a.y4m", 1);
  const Library before(library_);
  {
    LibraryWriter writer(library_, IfLocked::kFail);
    forgetFiles(writer, {{a}});
  }
  EXPECT_THAT(Library(library_).segments(), IsEmpty());
  EXPECT_THAT(before.references({}, ""), SizeIs(1));
  before.segments().at(0).check();
}

TEST_F(LibraryTest, OpensAndChecksWhileSegmentsAreMergedAway) {
  constexpr int kClips = 12;
  std::vector<std::string> paths;
  paths.reserve(kClips);
  for (int seed = 0; seed < kClips; ++seed) paths.push_back(add(std::to_string(seed) + ".y4m", seed));
  std::atomic<bool> done = false;
  std::thread writing([&] {
    LibraryWriter writer(library_, IfLocked::kFail);
    for (const std::string& path : paths) {
      forgetFiles(writer, {{path}});
      mergeSegments(writer, MergeEffort::kFull);
    }
    done = true;
  });
  while (!done) {
    EXPECT_EQ(errorOf([&] { Library{library_}; }), "");
    EXPECT_THAT(checkLibrary(library_).faults, IsEmpty());
  }
  writing.join();
}

TEST_F(LibraryTest, WhatIsNotCommittedDoesNotCount) {
  const std::string a = add("a.y4m", 1);
  LibraryWriter(library_, IfLocked::kFail).catalogue().dropName(a);
  EXPECT_EQ(Library(library_).contentAt(a), 1);
}

}  // namespace
}  // namespace micc
