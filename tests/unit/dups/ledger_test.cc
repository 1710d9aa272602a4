#include "libmicc/dups/ledger.h"

#include <gtest/gtest.h>

#include "libmicc/library/update.h"
#include "tests/unit/support.h"

namespace micc {
namespace {

TEST(Ledger, LossesLastOnlyAsLongAsTheCheckThatFoundThem) {
  const TestFolder folder;
  const std::string library = folder / "lib";
  for (const std::string name : {"a", "b"})
    writeFile(folder / name + ".y4m", "YUV4MPEG2 W64 H64 F1:1 Cmono\nFRAME\n" + std::string(4096, name[0]));
  updateLibrary(library, {folder / "a.y4m", folder / "b.y4m"}, {});
  const auto withLedger = [&](int version, const std::function<void(Ledger&)>& use) {
    LibraryWriter writer(library, IfLocked::kFail);
    Ledger ledger(writer, version);
    use(ledger);
    ledger.commit();
  };
  withLedger(1, [](Ledger& ledger) {
    ledger.addPairing(1, 2, {MatchKind::kDuplicate, {{{0, 1}, {0, 1}}}});
    ledger.setLoss(1, 2, {LossKind::kNothing});
    ledger.setLoss(2, 1, {LossKind::kOtherFootage});
  });
  withLedger(1, [](Ledger& ledger) {
    EXPECT_TRUE(ledger.loss(1, 2).has_value());
    EXPECT_TRUE(ledger.pairings().empty());
  });
  withLedger(2, [](Ledger& ledger) {
    EXPECT_FALSE(ledger.loss(1, 2).has_value());
    EXPECT_EQ(ledger.pairings().size(), 2U);
    ledger.setLoss(1, 2, {LossKind::kPicture});
  });
  withLedger(2,
             [](Ledger& ledger) { EXPECT_EQ(ledger.loss(1, 2).value_or(Loss()).kind, LossKind::kPicture); });
}

}  // namespace
}  // namespace micc
