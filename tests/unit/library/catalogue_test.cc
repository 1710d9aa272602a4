#include "libmicc/library/catalogue.h"

#include <fmt/core.h>
#include <gmock/gmock.h>

#include <filesystem>
#include <fstream>
#include <random>
#include <utility>

#include "libmicc/library/check.h"
#include "libmicc/library/database.h"
#include "libmicc/library/writer.h"
#include "tests/unit/support.h"

namespace micc {
namespace {

namespace fs = std::filesystem;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Optional;
using ::testing::SizeIs;

class CatalogueTest : public ::testing::Test {
 protected:
  // Few rows fill many pages.
  static std::string longName(int number) { return fmt::format("/{:05}{}", number, std::string(3000, 'x')); }
  static constexpr int kNamesForPageFiles = 800;

  // Contents 1 to `count`, each with one name.
  void fill(int count) {
    const int64_t segment = catalogue_.addSegment(count, 0);
    for (int number = 1; number <= count; ++number)
      catalogue_.putName(
          {longName(number), {}, catalogue_.addContent({segment, static_cast<uint32_t>(number - 1)})});
    catalogue_.commit();
  }

  static std::vector<std::string> pathsIn(const Catalogue& catalogue) {
    std::vector<std::string> paths;
    catalogue.visitNames("/", [&](NameRow name) {
      paths.push_back(std::move(name.path));
      return true;
    });
    return paths;
  }

  uintmax_t bytesOnDisk() const {
    uintmax_t bytes = 0;
    for (const auto& file : fs::directory_iterator(home_.path)) bytes += file.file_size();
    return bytes;
  }

  static PairingRow pairingRow(ContentId query, ContentId reference) {
    return {query,
            reference,
            {MatchKind::kExcerpt, {{{1, 2}, {3, 4}, 0.75, 0.5, {true, false, true, false}, 5, 6}, {}}}};
  }

  TestFolder folder_;
  LibraryFolder home_{folder_.path()};
  Catalogue catalogue_{home_, IndexSettings()};
};

TEST_F(CatalogueTest, ACommitWritesLittleAndLeavesReadersTheirOwn) {
  fill(kNamesForPageFiles);
  const Catalogue before(home_.catalogue());
  const uintmax_t bytes = bytesOnDisk();
  catalogue_.putName({"/new", {}, 1});
  catalogue_.commit();
  EXPECT_LT(bytesOnDisk() - bytes, 60'000U);
  EXPECT_TRUE(Catalogue(home_.catalogue()).name("/new"));

  for (int number = 1; number <= kNamesForPageFiles; ++number) catalogue_.dropName(longName(number));
  catalogue_.commit();
  EXPECT_THAT(namesIn(home_.path), SizeIs(2));
  EXPECT_LT(bytesOnDisk(), 100'000U);
  EXPECT_THAT(pathsIn(Catalogue(home_.catalogue())), SizeIs(1));
  EXPECT_THAT(pathsIn(before), SizeIs(kNamesForPageFiles));
}

TEST_F(CatalogueTest, RandomChangesByManyWritersGiveWhatASetGives) {
  fill(1);
  std::set<std::string> committed = {longName(1)};
  std::mt19937 random(1);
  // It grows into page files, turns over until they are rewritten, and shrinks again.
  for (const int percent_added : {100, 100, 100, 100, 60, 60, 60, 60, 60, 60, 0, 0, 0, 0}) {
    Catalogue writer(home_, home_.catalogue());
    for (const bool commits : {true, false}) {
      std::set<std::string> paths = committed;
      for (int change = 0; change < (commits ? 300 : 50); ++change) {
        const std::string path = longName(2 + static_cast<int>(random() % 1500));
        const bool adds = std::cmp_less(random() % 100, percent_added);
        adds ? writer.putName({path, {}}) : writer.dropName(path);
        adds ? void(paths.insert(path)) : void(paths.erase(path));
      }
      if (!commits) break;
      writer.commit();
      committed = paths;
    }
    for (const std::string& copy : {home_.catalogue(), home_.spareCatalogue()})
      ASSERT_TRUE(std::ranges::equal(pathsIn(Catalogue(copy)), committed));
    EXPECT_LT(bytesOnDisk(), 30'000'000U);
  }
  EXPECT_EQ(Database(home_.catalogue(), std::nullopt).value<std::string>("PRAGMA integrity_check"), "ok");
}

TEST_F(CatalogueTest, ChangesTooLargeForMemoryStillWaitForTheCommit) {
  fill(kNamesForPageFiles);
  const uintmax_t bytes = bytesOnDisk();
  {
    Catalogue abandoned(home_, home_.catalogue());
    for (int number = 1; number <= 2 * kNamesForPageFiles; ++number)
      abandoned.putName({longName(-number), {}});
  }
  EXPECT_GT(bytesOnDisk(), bytes);
  Catalogue next(home_, home_.catalogue());
  next.putName({"/new", {}});
  next.commit();
  for (const std::string& copy : {home_.catalogue(), home_.spareCatalogue()})
    EXPECT_THAT(pathsIn(Catalogue(copy)), SizeIs(kNamesForPageFiles + 1));
}

TEST_F(CatalogueTest, ABackupMadeOfHardLinksIsLeftAlone) {
  fill(kNamesForPageFiles);
  const TestFolder backup;
  fs::copy(home_.path, backup.path(), fs::copy_options::recursive | fs::copy_options::create_hard_links);
  const uintmax_t bytes = fs::file_size(backup / "catalogue.1.pages");
  Catalogue writer(home_, home_.catalogue());
  writer.putName({"/new", {}});
  writer.commit();
  EXPECT_EQ(fs::file_size(backup / "catalogue.1.pages"), bytes);
  EXPECT_TRUE(Catalogue(home_.catalogue()).name("/new"));
}

TEST_F(CatalogueTest, AFlippedBitIsAnErrorThatNamesTheFileOrChangesNothing) {
  fill(kNamesForPageFiles);
  const std::vector<std::string> paths = pathsIn(catalogue_);
  const std::string pages = folder_ / "catalogue.1.pages";
  const uintmax_t size = fs::file_size(pages);
  std::mt19937 random(1);
  int errors = 0;
  constexpr int kFlips = 120;
  for (int flip = 0; flip < kFlips; ++flip) {
    // Every other one among the nodes of the tree, which come last.
    const auto position = static_cast<std::streamoff>(size - 1 - random() % (flip % 2 ? size : size / 64));
    const auto toggle = [&] {
      std::fstream file(pages, std::ios::in | std::ios::out | std::ios::binary);
      const int byte = file.seekg(position).get();
      file.seekp(position).put(static_cast<char>(byte ^ (1 << flip % 8)));
    };
    toggle();
    const std::string error = errorOf([&] { EXPECT_TRUE(pathsIn(Catalogue(home_.catalogue())) == paths); });
    errors += !error.empty();
    EXPECT_TRUE(error.empty() || error.starts_with(pages + ": corrupt")) << error;
    toggle();
  }
  EXPECT_GT(errors, kFlips / 2);
  expectAllDamageRefused(home_.catalogue(), [&](const std::string& path) {
    std::error_code exists;
    fs::create_symlink(pages, path + ".1.pages", exists);
    Catalogue{path};
  });
}

TEST_F(CatalogueTest, ALaterSchemaIsRefusedAndIsNoDamage) {
  fill(1);
  Database database(home_.catalogue(), home_);
  database.script("PRAGMA user_version = 99");
  database.commit(false);
  EXPECT_THAT(errorOf([&] { Catalogue{home_.catalogue()}; }), HasSubstr("schema version 99"));
  EXPECT_THAT(errorOf([&] { repairLibrary(home_.path, IfLocked::kFail); }), HasSubstr("schema version 99"));
}

TEST_F(CatalogueTest, AnotherVersionOfTheSearchReplacesThePairsOfTheContentsThatItHasCompared) {
  fill(3);
  catalogue_.addPairings(1, {pairingRow(2, 1), pairingRow(1, 2), pairingRow(1, 3)});
  catalogue_.setCompared(2, 1);
  EXPECT_TRUE(catalogue_.isCompared(2, 1));
  EXPECT_FALSE(catalogue_.isCompared(2, 2));
  EXPECT_THAT(catalogue_.pairings(2), IsEmpty());
  catalogue_.addPairings(2, {pairingRow(2, 1)});
  catalogue_.setCompared(2, 2);
  ASSERT_THAT(catalogue_.pairings(1), SizeIs(1));
  EXPECT_EQ(catalogue_.pairings(1)[0].reference, 3);

  const std::vector<PairingRow> rows = catalogue_.pairings(2);
  ASSERT_THAT(rows, SizeIs(1));
  ASSERT_THAT(rows[0].pairing.stretches, SizeIs(2));
  EXPECT_EQ(rows[0].pairing.kind, MatchKind::kExcerpt);
  const auto& [own, other, score, likeness, edits, width, height, by] = rows[0].pairing.longest();
  EXPECT_EQ(std::tuple(own.start, own.end, other.start, other.end, score, likeness, width, height),
            std::tuple(1, 2, 3, 4, 0.75, 0.5, 5, 6));
  EXPECT_EQ(editNames(edits), "mirrored,cropped");
  EXPECT_EQ(by, Basis::kPicture);
}

TEST_F(CatalogueTest, FindingsLastAsLongAsTheirVersionAndTheirContents) {
  fill(3);
  const std::string record("a\0b", 3);
  for (const auto& [own, kept] : {std::pair(1, 2), {2, 1}, {1, 3}}) catalogue_.setProof(own, kept, 7, record);
  catalogue_.addPairings(1, {pairingRow(2, 1), pairingRow(1, 2)});
  for (const ContentId content : {1, 2, 3}) catalogue_.setCompared(content, 1);
  for (const ContentPair& pair : {ContentPair(2, 3), {3, 1}}) catalogue_.setTried(pair, 1);
  EXPECT_FALSE(catalogue_.proof(1, 2, 8));
  EXPECT_FALSE(catalogue_.proof(3, 1, 7));
  catalogue_.putName({longName(2), {}, 3});
  catalogue_.commit();
  EXPECT_FALSE(catalogue_.content(2) || catalogue_.isCompared(2, 1));
  EXPECT_FALSE(catalogue_.isCompared(1, 1));
  EXPECT_TRUE(catalogue_.isCompared(3, 1));
  EXPECT_EQ(catalogue_.tried(1), (std::set<ContentPair>{{3, 1}}));
  EXPECT_THAT(catalogue_.tried(2), IsEmpty());
  EXPECT_FALSE(catalogue_.proof(1, 2, 7) || catalogue_.proof(2, 1, 7));
  EXPECT_THAT(catalogue_.pairings(1), IsEmpty());
  EXPECT_THAT(catalogue_.proof(1, 3, 7), Optional(record));
}

TEST_F(CatalogueTest, AProvenHashHoldsForOnePathAndOutlastsTheRunOnlyWithARealTimeOfChange) {
  const LibraryFile local{"/a", {}, {1, 2, 3, 4'000'000'001, 5'000'000'001}, Status::kIndexed, "", 1};
  LibraryFile same_inode = local;
  same_inode.path = "/b";
  LibraryFile written = local;
  ++written.stamp.changed_ns;
  const LibraryFile on_fat{"/c", {}, {1, 7, 3, 4'010'000'000, 5'010'000'000}, Status::kIndexed, "", 1};
  // One time for both, on a file system that is not known to keep a time of change.
  const LibraryFile one_time{"/proc/version",  {}, {1, 8, 3, 4'000'000'001, 4'000'000'001},
                             Status::kIndexed, "", 1};
  catalogue_.setProven(one_time);
  catalogue_.setProven(local);
  catalogue_.setProven(on_fat);
  catalogue_.commit();
  EXPECT_TRUE(catalogue_.isProven(on_fat));
  const Catalogue later(home_, home_.catalogue());
  EXPECT_TRUE(later.isProven(local));
  EXPECT_FALSE(later.isProven(same_inode));
  EXPECT_FALSE(later.isProven(written));
  EXPECT_FALSE(later.isProven(on_fat));
  EXPECT_FALSE(later.isProven(one_time));
}

TEST(StoredCatalogue, KeepsTheComparisonsOfRelease01AndDropsItsCloseChecks) {
  const TestFolder folder;
  fs::copy("tests/stored/0.1-dups/library", folder.path(), fs::copy_options::recursive);
  const std::string path = LibraryWriter(folder.path(), IfLocked::kFail).folder().catalogue();
  const Catalogue catalogue(path);
  const auto contentOf = [&](const std::string& name) {
    return catalogue.name("/micc-stored/" + name + ".mp4").value_or(NameRow()).content;
  };
  for (const char* name : {"a", "a-rough", "b", "b-rough", "c"})
    EXPECT_TRUE(catalogue.isCompared(contentOf(name), 1));
  std::set<std::set<ContentId>> pairs;
  for (const PairingRow& row : catalogue.pairings(1)) pairs.insert({row.query, row.reference});
  EXPECT_EQ(pairs, (std::set<std::set<ContentId>>{{contentOf("a"), contentOf("a-rough")},
                                                  {contentOf("b"), contentOf("b-rough")}}));
  EXPECT_TRUE(catalogue.isIgnored(contentOf("b-rough"), contentOf("b")));
  EXPECT_EQ(
      Database(path, std::nullopt).value<int>("SELECT count(*) FROM sqlite_schema WHERE name LIKE 'losses%'"),
      0);
}

}  // namespace
}  // namespace micc
