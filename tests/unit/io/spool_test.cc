#include "libmicc/io/spool.h"

#include <gtest/gtest.h>

#include <random>

namespace micc {
namespace {

TEST(Spool, RecordsComeBackFromMemoryAndFromTheFile) {
  std::mt19937 random(1);
  for (const size_t memory : {0, 1000, 1 << 20}) {
    Spool spool(memory);
    std::vector<std::string> records;
    while (records.size() < 50) spool.append(records.emplace_back(random() % 3 * (random() % 200), random()));
    Spool copy = spool;
    copy.append("only in the copy");
    spool.append(records.emplace_back("only in the original"));
    ASSERT_EQ(spool.size(), records.size());
    for (size_t number = 0; number < records.size(); ++number) EXPECT_EQ(spool.at(number), records[number]);
    EXPECT_EQ(copy.at(50), "only in the copy");
  }
}

}  // namespace
}  // namespace micc
