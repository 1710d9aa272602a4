// The walk over a container's bytes notices whatever was added, cut off or garbled.
#include "libmicc/proof/structure.h"

#include <gmock/gmock.h>

#include <random>

#include "tests/unit/proof/additions.h"
#include "tests/unit/proof/inventories.h"

namespace micc {
namespace {

using testing::Contains;
using testing::IsEmpty;
using testing::Not;

TEST_F(Inventories, AnythingAddedIsSurplus) {
  std::mt19937 random(1);
  for (const std::string& output : containers()) {
    const std::string name = nameOf(output);
    const std::string plain = readFile(folder() / name);
    const Inventory kept = of(name);
    // The formats in which there are the most places.
    for (int cases = output.starts_with("-c") ? 200 : 20; cases > 0; --cases) {
      const Addition added = addSomething(plain, random);
      writeFile(folder() / "added", added.bytes);
      const Inventory own = of("added");
      const Accounting result = account(own, kept, 0);
      ASSERT_THAT(result.surplus, Not(IsEmpty())) << added.what << " in " << name;
      // Damage would be too easy a way to pass.
      if (!added.what.starts_with("a trailer") && !added.what.starts_with("bytes after a frame")) {
        ASSERT_THAT(result.surplus, Not(Contains(kDamagedPart))) << added.what << " in " << name;
        ASSERT_TRUE(result.same_pictures && result.same_sound) << added.what << " in " << name;
      }
      ASSERT_THAT(account(own, own, 0).surplus, IsEmpty()) << added.what << " in " << name;
    }
  }
}

TEST_F(Inventories, AFileThatIsCutShortHasSurplus) {
  std::mt19937 random(2);
  for (const std::string& output : containers()) {
    const std::string name = nameOf(output);
    const std::string whole = readFile(folder() / name);
    writeFile(folder() / "cut", whole.substr(0, (whole.size() * 2 / 3 + random() % 100) | 1));
    if (name == "a.mp4") {
      EXPECT_THROW(of("cut"), FileError);  // its index came last
    } else {
      EXPECT_THAT(surplus("cut", name), Contains(kDamagedPart)) << name;
    }
  }
}

TEST_F(Inventories, WalkersComeThroughAnyCorruption) {
  const char* const formats[] = {"mov",  "mov", "matroska", "mpegts", "flv",     "avi",
                                 "mpeg", "asf", "ogg",      "gif",    "matroska"};
  std::mt19937 random(3);
  for (size_t i = 0; i < containers().size(); ++i) {
    const std::string whole = readFile(folder() / nameOf(containers()[i]));
    for (int round = 0; round < 200; ++round) {
      std::string bytes = whole.substr(0, round % 4 == 0 ? 1 + random() % whole.size() : whole.size());
      // Headers are at either end.
      for (int changes = 0; changes < 8; ++changes) {
        const size_t at = random() % std::min<size_t>(bytes.size(), 2000);
        bytes[random() % 2 ? at : bytes.size() - 1 - at] =
            static_cast<char>(random() % 2 ? random() : -(random() % 2));
      }
      Items items;
      uint64_t samples = 0;
      const ByteRanges none;
      StructureWalk walk{bytes, items, 0, none,
                         [&](int64_t, ByteCursor sample) { samples += sample.size(); }};
      ASSERT_TRUE(walkStructure(formats[i], walk));
      ASSERT_LE(samples + walk.payload, bytes.size()) << formats[i];
      if (round % 20 != 0) continue;
      writeFile(folder() / "corrupt", bytes);
      try {
        const Inventory own = of("corrupt");
        ASSERT_THAT(account(own, own, 0).surplus, IsEmpty()) << formats[i];
      } catch (const FileError& error) {
        ASSERT_EQ(error.path(), folder() / "corrupt");
      }
    }
  }
}

}  // namespace
}  // namespace micc
