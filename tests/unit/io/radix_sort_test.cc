#include "libmicc/io/radix_sort.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <random>

namespace micc {
namespace {

TEST(RadixSort, AgreesWithAStableSort) {
  using Numbered = std::pair<uint64_t, size_t>;
  std::mt19937_64 random(1);
  for (const size_t count : {0, 1, 300, 5000}) {
    for (const int bits : {0, 1, 8, 12, 23, 40}) {
      std::vector<Numbered> values;
      while (values.size() < count) values.emplace_back(random() % (uint64_t{1} << bits), values.size());
      std::vector<Numbered> wanted = values;
      std::sort(wanted.begin(), wanted.end());
      radixSort(values, bits, [](const Numbered& value) { return value.first; });
      EXPECT_TRUE(values == wanted) << count << " keys of " << bits << " bits";
    }
  }
}

}  // namespace
}  // namespace micc
