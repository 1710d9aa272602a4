#include "libmicc/video/walk.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <sys/stat.h>
#include <unistd.h>

#include <filesystem>

#include "tests/unit/support.h"

namespace micc {
namespace {

namespace fs = std::filesystem;
using testing::ElementsAre;

class Walking : public testing::Test {
 protected:
  void create(std::initializer_list<std::string> names, const std::string& content = "x") {
    for (const std::string& name : names) {
      fs::create_directories(fs::path(folder / name).parent_path());
      writeFile(folder / name, content);
    }
  }

  std::vector<std::string> namesIn(const Walk& walk) const {
    std::vector<std::string> names;
    names.reserve(walk.files.size());
    for (const FoundFile& file : walk.files) names.push_back(file.path.substr(folder.path().size() + 1));
    return names;
  }

  TestFolder folder;
};

TEST_F(Walking, TakesVideosInOrderAndStillsOnRequest) {
  create({"z.MP4", "b/raw.h264", "b/notes.txt", "a.JPG", "caf\xe9.mkv", "mp4"});
  ASSERT_EQ(mkfifo((folder / "pipe.mp4").c_str(), 0600), 0);
  const Walk walk = findVideos({folder.path() + "/"});
  EXPECT_THAT(namesIn(walk), ElementsAre("b/raw.h264", "caf\xe9.mkv", "z.MP4"));
  EXPECT_TRUE(walk.problems.empty());
  EXPECT_EQ(walk.files[0].size, 1);
  EXPECT_FALSE(walk.files[0].named);
  EXPECT_EQ(namesIn(findVideos({folder.path()}, {{.image = true}})).at(0), "a.JPG");
}

TEST_F(Walking, LooksIntoFilesWhoseNameSaysNothing) {
  create({"AVSEQ01.DAT", "holiday", "other.doc"}, "RIFF....CDXA" + std::string(20000, 'x'));
  create({"table.dat", "README"}, std::string(20000, 'x'));
  EXPECT_THAT(namesIn(findVideos({folder.path()})), ElementsAre("AVSEQ01.DAT", "holiday"));
}

TEST_F(Walking, TakesJustTheMediaThatWereChosen) {
  create({"a.mp4", "b.png", "c.MP3", "d.ogg", "e.txt"});
  create({"photo"}, "\xff\xd8\xff" + std::string(20000, 'x'));
  create({"song"}, "fLaC" + std::string(20000, 'x'));
  const auto taken = [&](Media media) { return namesIn(findVideos({folder.path()}, {media})); };
  EXPECT_THAT(taken({}), ElementsAre("a.mp4", "d.ogg"));
  EXPECT_THAT(taken({.video = false, .image = true}), ElementsAre("b.png", "photo"));
  EXPECT_THAT(taken({.video = false, .sound = true}), ElementsAre("c.MP3", "d.ogg", "song"));
}

TEST_F(Walking, NamedFilesAreAlwaysTakenButOnlyOnce) {
  create({"notes.txt", "a.mp4"});
  const Walk walk =
      findVideos({folder / "notes.txt", folder.path(), folder / "a.mp4"}, {.exclude = {"*.txt"}});
  EXPECT_THAT(namesIn(walk), ElementsAre("notes.txt", "a.mp4"));
  EXPECT_TRUE(walk.files[1].named);
  EXPECT_TRUE(walk.files[1].other_names.empty());
}

TEST_F(Walking, ExcludesByNameOrPath) {
  create({"a.mp4", "a.avi", "trash/b.mp4", "x/y/c.mp4", "x/d.mp4"});
  EXPECT_THAT(namesIn(findVideos({folder.path()}, {.exclude = {"*.avi", "trash", "x/y"}})),
              ElementsAre("a.mp4", "x/d.mp4"));
}

TEST_F(Walking, LinksToOneFileAreOneFileKnownByItsRealName) {
  create({"in/real/m.mp4", "out/far.mp4"});
  fs::create_hard_link(folder / "in/real/m.mp4", folder / "in/z.mp4");
  fs::create_symlink("real/m.mp4", folder / "in/a.mp4");
  fs::create_directory_symlink("real", folder / "in/alias");
  fs::create_directory_symlink(".", folder / "in/loop");
  fs::create_directory_symlink("../out", folder / "in/door");
  for (const Walk& walk : {findVideos({folder / "in"}), findVideos({folder / "in/a.mp4", folder / "in"})}) {
    ASSERT_THAT(namesIn(walk), ElementsAre("in/real/m.mp4", "in/door/far.mp4"));
    EXPECT_THAT(walk.files[0].other_names,
                testing::UnorderedElementsAre(folder / "in/z.mp4", folder / "in/a.mp4"));
  }
}

TEST_F(Walking, ProblemsAreReportedAndTheRestIsFound) {
  create({"z.mp4"});
  fs::create_symlink("self.mp4", folder / "self.mp4");
  fs::create_symlink("gone", folder / "dangling.txt");
  const Walk walk = findVideos({folder / "absent", folder.path()});
  EXPECT_THAT(namesIn(walk), ElementsAre("z.mp4"));
  ASSERT_EQ(walk.problems.size(), 2);
  EXPECT_EQ(walk.problems[0].systemCode(), ENOENT);
  EXPECT_EQ(walk.problems[1].systemCode(), ELOOP);
}

TEST_F(Walking, AnUnreadableFolderIsAProblem) {
  create({"locked/a.mp4", "z.mp4"});
  fs::permissions(folder.path(), fs::perms::all);
  fs::permissions(folder / "locked", fs::perms::none);
  constexpr uid_t kNobody = 65534;
  const bool root = geteuid() == 0;
  if (root && seteuid(kNobody) != 0) GTEST_SKIP() << "root reads every folder";
  const Walk walk = findVideos({folder.path()});
  ASSERT_TRUE(!root || seteuid(0) == 0);
  fs::permissions(folder / "locked", fs::perms::owner_all);
  EXPECT_THAT(namesIn(walk), ElementsAre("z.mp4"));
  ASSERT_EQ(walk.problems.size(), 1);
  EXPECT_EQ(walk.problems[0].systemCode(), EACCES);
}

}  // namespace
}  // namespace micc
