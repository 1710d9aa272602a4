#include <fcntl.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <filesystem>

#include "libmicc/dups/file_place.h"
#include "libmicc/dups/open_files.h"
#include "libmicc/io/file.h"
#include "tests/unit/support.h"

namespace micc {
namespace {

class Places : public testing::Test {
 protected:
  void create(const std::string& name, std::string_view bytes = "x") const {
    std::filesystem::create_directories(std::filesystem::path(folder / name).parent_path());
    writeFile(folder / name, bytes);
  }

  // Creates the file if need be.
  LibraryFile file(const std::string& name) const {
    if (isMissing(folder / name)) create(name);
    return {folder / name, {}, stampOf(folder / name).value_or(FileStamp{}), Status::kIndexed, "", 1};
  }

  FilePlace place(const std::string& name) const { return PlaceReader().read(file(name)); }

  std::string obstacle(const std::string& own, const std::string& kept) const {
    const LibraryFile own_file = file(own);
    const LibraryFile kept_file = file(kept);
    PlaceReader reader;
    return placeObstacle(reader.read(own_file), reader.read(kept_file), true);
  }

  TestFolder folder;
};

TEST_F(Places, OrdinaryPlacesMeanNothing) {
  create("work/.git/HEAD");
  for (const char* name :
       {"a/film.mp4", "DCIM/100GOPRO/GX010001.MP4", "work/demo.mp4", "Trash Humpers (2009)/film.mkv",
        "My Library/Caché.avi", "Dr. No/part.mp4", "a/0123456789abcdef0123456789abcdef.mp4", "2020/01/02.mp4",
        ".hidden/daily.mp4", "caf\xe9/\xff.mp4"}) {
    EXPECT_EQ(obstacle(name, "b/other.mp4"), "") << name;
    EXPECT_EQ(obstacle("b/other.mp4", name), "") << name;
  }
}

TEST_F(Places, WastebasketsAndCachesStandInForNothingButMayGo) {
  create("tagged/CACHEDIR.TAG");
  for (const char* name :
       {".Trash-1000/files/a.mp4", ".local/share/Trash/files/b/a.mp4", "$RECYCLE.BIN/S-1/$R1.mp4",
        ".Trashes/501/a.mp4", "#recycle/a.mp4", "@Recycle/a.mp4", ".recycle/ann/a.mp4",
        "DCIM/.trashed-1700000000-a.mp4", ".stversions/a~20200101-101010.mp4",
        "ann/files_trashbin/files/a.mp4", ".dropbox.cache/a.mp4", ".cache/app/a.mp4", "tagged/deep/a.mp4",
        "@eaDir/a.mp4/SYNOPHOTO_FILM_H.mp4", "shoot/Proxies/a.mov", "jellyfin/transcodes/a.ts"}) {
    EXPECT_THAT(obstacle("live/a.mp4", name),
                testing::MatchesRegex("the other copy is in a (wastebasket|cache)"))
        << name;
    EXPECT_EQ(obstacle(name, "live/a.mp4"), "") << name;
  }
  EXPECT_EQ(obstacle(".Trash/a.mp4", ".Trash/b.mp4"), "the other copy is in a wastebasket");
}

TEST_F(Places, SnapshotsVersionsAndDownloadsNeitherStandInNorGo) {
  create("loading/a.mp4.aria2");
  for (const char* name :
       {".zfs/snapshot/monday/a.mp4", ".snapshots/3/snapshot/a.mp4", "timeshift/snapshots/2020/a.mp4",
        "Backups.backupdb/mac/a.mp4", "2024-01-02-030405.backup/a.mp4", "~snapshot/a.mp4",
        "daily.3/host/a.mp4", ".git/annex/objects/a.mp4", "bare.git/a.mp4",
        "store/3f/0123456789abcdef0123456789abcd", "store/01/23/0123456789abcdef0123456789abcdef.mp4",
        "a.mp4.part", "a.mp4.download/a.mp4", "incomplete/a.mp4", "loading/a.mp4"}) {
    EXPECT_THAT(obstacle("live/a.mp4", name), testing::StartsWith("the other copy is ")) << name;
    EXPECT_THAT(obstacle(name, "live/a.mp4"), testing::ContainsRegex("snapshot|version store|download"))
        << name;
  }
}

TEST_F(Places, FilesInBundlesStayAndStandIn) {
  for (const char* marker :
       {"bag/bagit.txt", "thing/Contents/Info.plist", "upload/.immich", "rip/VIDEO_TS.IFO"})
    create(marker);
  for (const char* name :
       {"Photos Library.photoslibrary/originals/0/01234567-89ab-cdef-0123-456789abcdef.mov",
        "Cut.fcpbundle/day/Original Media/a.mov", "My.imovielibrary/a.mov", "Game.app/a.mp4",
        "New.otherlibrary/a.mov", "VIDEO_TS/VTS_01_1.VOB", "PRIVATE/AVCHD/BDMV/STREAM/00000.MTS",
        "XDROOT/Clip/C0001.MXF", "steamapps/common/game/a.bik", "bag/data/a.mp4",
        "thing/Contents/Resources/a.mp4", "upload/ann/a.mp4", "rip/VTS_01_1.VOB"}) {
    EXPECT_THAT(obstacle(name, "live/a.mp4"), testing::ContainsRegex("a program manages|a disc")) << name;
    EXPECT_EQ(obstacle("live/a.mp4", name), "") << name;
  }
}

TEST_F(Places, AScratchFolderCountsOnlyAgainstFilesOutsideIt) {
  EXPECT_EQ(obstacle("live/a.mp4", "Temp/b/a.mp4"), "the other copy is in a folder named Temp");
  EXPECT_EQ(obstacle("Temple/a.mp4", "Temp/b/a.mp4"), "the other copy is in a folder named Temp");
  EXPECT_EQ(obstacle("Temp/a.mp4", "Temp/b/a.mp4"), "");
  EXPECT_EQ(obstacle("Temp/a.mp4", "live/a.mp4"), "");
  EXPECT_GT(place("Temp/a.mp4").copy_likeness, place("Backup/old/a - Copy.mp4").copy_likeness);
}

TEST_F(Places, CopiesAreKnownByTheirPaths) {
  const int plain = place("a/clip.mp4").copy_likeness;
  for (const char* name :
       {"Backup/clip.mp4", "phone_backup2019/clip.mp4", "old/clip.mp4", "a/clip (1).mp4", "a/clip - Copy.mp4",
        "a/Copy of clip.mp4", "a/clip.sync-conflict-2020.mp4", "a/clip Kopie.mp4"})
    EXPECT_EQ(place(name).copy_likeness, plain + 1) << name;
  for (const char* name : {"a/Film (2019).mp4", "Copyright/clip 2.mp4", "Old Town/gold.mp4"})
    EXPECT_EQ(place(name).copy_likeness, plain) << name;
}

TEST_F(Places, ALinkIsWhereItLeadsAndHardLinksLastAsLongAsOneDoes) {
  create(".Trash/a.mp4");
  std::filesystem::create_symlink(".Trash/a.mp4", folder / "link.mp4");
  std::filesystem::create_directory_symlink(".Trash", folder / "door");
  EXPECT_EQ(place("link.mp4").transient, "in a wastebasket");
  EXPECT_EQ(place("door/a.mp4").transient, "in a wastebasket");
  EXPECT_EQ(obstacle("door/a.mp4", "b.mp4"), "");

  create("daily.0/b.srt");
  for (const char* name : {"live.mp4", "daily.0/b.mp4"})
    std::filesystem::create_hard_link(folder / ".Trash/a.mp4", folder / name);
  LibraryFile linked = file(".Trash/a.mp4");
  linked.other_names = {folder / "link.mp4", folder / "gone.mp4"};
  EXPECT_EQ(PlaceReader().read(linked).transient, "in a wastebasket");
  linked.other_names = {folder / "daily.0/b.mp4", folder / "live.mp4"};
  const FilePlace found = PlaceReader().read(linked);
  EXPECT_EQ(found.transient, "");
  EXPECT_EQ(found.bound, "it is part of a snapshot");
  EXPECT_EQ(found.belongings, 1);
  EXPECT_EQ(obstacle(".Trash/a.mp4", "live.mp4"), "it may be the same file as the kept one");
}

TEST_F(Places, EveryKindOfSidecarKeepsItsVideo) {
  int number = 0;
  for (const std::string name :
       {"gx01é.en.srt", "GX01É.NFO", "gx01e\u0301.xmp", "gx01é.mp4.json", "gx01é.THM", "gx01é.LRV",
        "GL01é.LRV", "._gx01é.mp4", "gx01é.mp4.sha256", "gx01é-poster.jpg", "gx01é.HEIC", "gx01éM01.XML",
        "gx01é.ogg", "gx01é (English).srt", "gx01é[2].srt", "Subs/gx01é.srt", "Subs/English.srt",
        ".AppleDouble/gx01é.mp4", "movie.nfo"}) {
    const std::string home = std::to_string(++number) + '/';
    create(home + name);
    EXPECT_THAT(obstacle(home + "gx01é.mp4", "bare/a.mp4"), testing::EndsWith(", " + name));
    EXPECT_EQ(obstacle("bare/a.mp4", home + "gx01é.mp4"), "") << name;
    EXPECT_EQ(place(home + "gx01é.mp4").belongings, 1) << name;
  }
}

TEST_F(Places, OtherVideosAndTheirSidecarsAreNone) {
  for (const char* name :
       {"clip.mkv", "clip.mkv.xmp", "clip2.srt", "clip_2.mp4", "clip_2.srt", "clip.b.avi", "clip.b.en.srt",
        "clip (1).mp4", "clip (1) English.srt", "clip/a.txt", "clip-parts/a.txt", "movie.nfo", "notes.txt"})
    create(std::string("a/") + name);
  EXPECT_EQ(place("a/clip.mp4").belongings, 0);
  EXPECT_EQ(place("a/clip.mkv").belongings, 1);
  EXPECT_EQ(place("a/clip_2.mp4").belongings, 1);
}

TEST_F(Places, ASidecarIsMatchedBySuffixAndBytes) {
  create("a/film.en.srt", "Hello");
  EXPECT_EQ(obstacle("a/film.mp4", "a/film.mkv"), "");
  create("b/movie.de.srt", "Hello");
  create("b/movie.EN.srt", "Hallo");
  EXPECT_EQ(obstacle("a/film.mp4", "b/movie.mkv"), "it has a sidecar, film.en.srt");
  create("b/movie.EN.srt", "Hello");
  EXPECT_EQ(obstacle("a/film.mp4", "b/movie.mkv"), "");
  create("a/film.JPG");
  EXPECT_EQ(obstacle("a/film.mp4", "b/movie.mkv"), "it has a companion picture, film.JPG");
  create("c/film.mov");
  EXPECT_EQ(obstacle("c/film.jpg", "d/film.jpg"), "it has a sidecar, film.mov");
}

TEST_F(Places, AListBesideAFileKeepsThoseThatItNames) {
  create("a/SHA256SUMS", "0123  my film (1).mp4\n4567 *./other.mp4\n");
  create("a/live.m3u8", "#EXTINF:4,\r\nPart1.ts\r\n");
  create("a/cut.kdenlive", "<property name=\"resource\">/home/ann/take.mov</property>");
  EXPECT_EQ(obstacle("a/my film (1).mp4", "b.mp4"), "it is named in SHA256SUMS");
  EXPECT_EQ(obstacle("a/other.mp4", "a/my film (1).mp4"), "it is named in SHA256SUMS");
  EXPECT_EQ(obstacle("a/part1.ts", "b.mp4"), "it is named in live.m3u8");
  EXPECT_EQ(obstacle("a/take.mov", "b.mp4"), "it is named in cut.kdenlive");
  EXPECT_EQ(obstacle("a/her.mp4", "b.mp4"), "");
  std::filesystem::copy(folder / "a", folder / "c");
  EXPECT_EQ(obstacle("c/other.mp4", "a/other.mp4"), "");
}

TEST_F(Places, AListMayEscapeTheNamesInIt) {
  using namespace std::string_literals;
  int number = 0;
  for (const auto& [list, text] :
       std::vector<std::pair<std::string, std::string>>{{"vlc.m3u", "file:///v/Tom%20%26%20Zo%C3%A9.mp4\n"},
                                                        {"cut.kdenlive", "<p>Tom &amp; Zo&#233;.mp4</p>"},
                                                        {"cut.fcpxml", "<a src='Tom%20&#x26;%20Zoé.mp4'/>"},
                                                        {"cut.osp", R"({"path": "Tom & Zo\u00e9.mp4"})"},
                                                        {"marked.m3u8", "\xef\xbb\xbfTom & Zoé.mp4"},
                                                        {"md5sum.txt", "0123  Tom & Zoé.mp4"},
                                                        {"checksum.txt", "0123  Tom & Zoé.mp4"}}) {
    const std::string home = std::to_string(++number) + '/';
    create(home + list, text);
    EXPECT_EQ(obstacle(home + "Tom & Zoé.mp4", "b.mp4"), "it is named in " + list);
  }
  create("a/wide.md5",
         "\xff\xfe"
         "a\0.\0m\0p\0"
         "4\0"s);
  create("a/odd.m3u", "100%25.mp4\n&#99999999; \\ud800 &# %2");
  EXPECT_EQ(obstacle("a/a.mp4", "b.mp4"), "it is named in wide.md5");
  EXPECT_EQ(obstacle("a/100%.mp4", "b.mp4"), "it is named in odd.m3u");
  EXPECT_EQ(obstacle("a/100%25.mp4", "b.mp4"), "it is named in odd.m3u");
}

TEST_F(Places, WhatBelongsToAVideoStays) {
  for (const char* name : {"a/IMG_1.MOV", "a/IMG_1.JPG", "b/IMG_1.MOV", "b/IMG_1.JPG"}) create(name);
  EXPECT_EQ(obstacle("b/IMG_1.MOV", "a/IMG_1.MOV"), "");
  for (const char* name : {"a/IMG_1.JPG", "a/poster.jpg", "a/metadata/IMG_1.png"})
    EXPECT_EQ(obstacle(name, "b/IMG_1.JPG"), "it belongs to IMG_1.MOV") << name;
  EXPECT_EQ(obstacle("a/IMG_2.JPG", "b/IMG_1.JPG"), "");
}

TEST_F(Places, ExtendedAttributesAreMatchedByNameAndValue) {
  const auto set = [&](const std::string& name, const char* attribute, std::string_view value) {
    return setxattr(file(name).path.c_str(), attribute, value.data(), value.size(), 0) == 0;
  };
  if (!set("a.mp4", "user.DOSATTRIB", "1")) GTEST_SKIP() << "this file system has no extended attributes";
  EXPECT_EQ(obstacle("a.mp4", "b.mp4"), "");
  ASSERT_TRUE(set("a.mp4", "user.xdg.tags", "holiday") && set("b.mp4", "user.xdg.tags", "work"));
  EXPECT_EQ(obstacle("a.mp4", "b.mp4"), "it has an extended attribute, user.xdg.tags");
  ASSERT_TRUE(set("b.mp4", "user.xdg.tags", "holiday") && set("b.mp4", "user.seen", ""));
  EXPECT_EQ(obstacle("a.mp4", "b.mp4"), "");
  EXPECT_EQ(obstacle("b.mp4", "a.mp4"), "it has an extended attribute, user.seen");
}

TEST_F(Places, AFileThatIsOpenForWritingNeitherGoesNorStandsIn) {
  const FileHandle reader(open(file("a.ts").path.c_str(), O_RDONLY));
  EXPECT_EQ(obstacle("a.ts", "b.ts"), "");
  const FileHandle writer(open(file("a.ts").path.c_str(), O_WRONLY | O_APPEND | O_NONBLOCK));
  ASSERT_GE(writer.get(), 0);
  EXPECT_EQ(obstacle("a.ts", "b.ts"), "it is open for writing");
  EXPECT_EQ(obstacle("b.ts", "a.ts"), "the other copy is open for writing");
  EXPECT_TRUE(mayBeOneFile(place("a.ts"), place("a.ts")));
  EXPECT_FALSE(mayBeOneFile(place("a.ts"), place("b.ts")));
}

TEST_F(Places, WithoutALeaseTheProcessesShowTheWriter) {
  const FileHandle reader(open(file("a.ts").path.c_str(), O_RDONLY));
  const FileHandle writer(open(file("b.ts").path.c_str(), O_RDWR));
  const auto local = std::make_shared<const Volume>(localVolume());
  WriterFinder finder;
  EXPECT_FALSE(finder.isBeingWritten({local, "", file("a.ts").stamp}, -1));
  EXPECT_TRUE(finder.isBeingWritten({local, "", file("b.ts").stamp}, -1));
}

TEST_F(Places, WhatHasChangedOrGoneIsLeftAlone) {
  const LibraryFile before = file("a.mp4");
  create("a.mp4", "longer");
  EXPECT_EQ(PlaceReader().read(before).bound, "it is no longer as it was indexed");
  std::filesystem::remove(before.path);
  EXPECT_EQ(PlaceReader().read(before).transient, "out of reach");
}

}  // namespace
}  // namespace micc
