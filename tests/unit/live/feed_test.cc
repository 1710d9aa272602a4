#include "libmicc/live/feed.h"

#include <gtest/gtest.h>

#include <fstream>
#include <random>

#include "tests/unit/support.h"

namespace micc {
namespace {

using namespace std::string_literals;

TEST(Feed, PiecesDoNotDependOnHowTheBytesArrive) {
  const std::string table = "\x47\x40\0\x10\0\0\xb0"s;
  const std::vector<std::string> pieces = {"any bytes" + table + "more", "FLV\1\5\0\0\0\x09\0\0\0\0 tags"s,
                                           "\0\0\0\x18"s + "ftypisom", table + "packets" + table,
                                           "\x1a\x45\xdf\xa3\x9f\x42\x86\x81\x01"s};
  std::string whole;
  for (const std::string& piece : pieces) whole += piece;
  std::mt19937 random(1);
  for (int trial = 0; trial < 50; ++trial) {
    const TestFolder folder;
    std::ofstream file(folder / "stream");
    size_t written = 0;
    Feed feed(folder / "stream", [&](double) {
      const std::string some = whole.substr(written, 1 + random() % 20);
      file << some << std::flush;
      written += some.size();
      return !some.empty();
    });
    std::vector<std::string> found;
    while (feed.nextPiece()) {
      std::string& piece = found.emplace_back();
      for (std::string_view bytes = feed.read(); !bytes.empty(); bytes = feed.read()) piece += bytes;
    }
    ASSERT_EQ(found, pieces) << trial;
  }
}

}  // namespace
}  // namespace micc
