#include "libmicc/io/wire.h"

#include <gtest/gtest.h>

#include <map>
#include <random>
#include <set>
#include <vector>

namespace micc {
namespace wire_test {

struct Inner {
  double number = 0;
  std::string text;

  bool operator==(const Inner&) const = default;
};

struct Outer {
  std::vector<Inner> list;
  std::optional<Inner> maybe;
  std::map<int, std::set<std::string>> table;
  std::vector<bool> flags;
  std::vector<int64_t> numbers;
  std::pair<bool, std::optional<int>> pair;

  bool operator==(const Outer&) const = default;
};

Outer randomOuter(std::mt19937& random) {
  const auto text = [&] { return std::string(random() % 5, static_cast<char>(random())); };
  Outer value;
  for (size_t count = random() % 4; count > 0; --count) {
    value.list.push_back({random() / 7.0, text()});
    value.table[static_cast<int>(random() % 3)].insert(text());
    value.flags.push_back(random() % 2 == 0);
    value.numbers.push_back(-static_cast<int64_t>(random()));
  }
  if (random() % 2 == 0) value.maybe = Inner{1, text()};
  if (random() % 2 == 0) value.pair = {true, 7};
  return value;
}

TEST(Wire, GivesBackWhatWasPackedAndRefusesMoreOrLess) {
  std::mt19937 random(1);
  for (int round = 0; round < 50; ++round) {
    const Outer value = randomOuter(random);
    const std::string bytes = packed(value);
    EXPECT_TRUE(unpacked<Outer>(bytes) == value);
    EXPECT_THROW(unpacked<Outer>(bytes + 'x'), std::runtime_error);
    EXPECT_THROW(unpacked<Outer>(bytes.substr(0, random() % bytes.size())), std::runtime_error);
  }
}

TEST(Wire, AllocatesNothingForALengthWithoutItsBytes) {
  EXPECT_THROW(unpacked<std::vector<int64_t>>(packed(UINT32_MAX)), std::runtime_error);
  EXPECT_THROW(unpacked<std::vector<std::string>>(packed(UINT32_MAX)), std::runtime_error);
}

}  // namespace wire_test
}  // namespace micc
