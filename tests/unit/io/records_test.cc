#include "libmicc/io/records.h"

#include <gtest/gtest.h>

#include <random>

#include "tests/unit/support.h"

namespace micc {
namespace {

using Texts = std::vector<std::string>;

// Any message serves as a record; Header has a bytes field.
std::vector<uint64_t> writeStream(const std::string& path, const Texts& texts) {
  Output output(path);
  RecordWriter writer(output, proto::KIND_FEATURES, proto::Header(), 7);
  std::vector<uint64_t> offsets;
  for (const std::string& text : texts) {
    proto::Header record;
    record.set_settings(text);
    offsets.push_back(writer.write(record));
  }
  writer.finish(offsets.empty() ? 0 : offsets[0]);
  output.commit();
  return offsets;
}

Texts readStreams(const std::string& path) {
  Texts texts;
  RecordReader reader(path, proto::KIND_FEATURES);
  do {
    for (proto::Header record; reader.next(record);) texts.push_back(record.settings());
  } while (reader.nextStream());
  return texts;
}

// Reads `each` records from each stream.
Texts readSeeking(const std::string& path, size_t each) {
  Texts texts;
  for (const SeekableStream& stream : SeekableStream::open(path, proto::KIND_FEATURES)) {
    uint64_t offset = stream.entry();
    for (size_t count = 0; count < each; ++count) {
      proto::Header record;
      stream.read(offset, record);
      texts.push_back(record.settings());
    }
  }
  return texts;
}

TEST(Records, RandomRecordsComeBack) {
  const TestFolder folder;
  std::mt19937 random(1);
  for (int round = 0; round < 10; ++round) {
    Texts texts(round);
    for (std::string& text : texts) text.assign(random() % (1 << random() % 20), static_cast<char>(random()));
    writeStream(folder / "x", texts);
    EXPECT_TRUE(readStreams(folder / "x") == texts);
    EXPECT_TRUE(readSeeking(folder / "x", texts.size()) == texts);
  }
}

TEST(Records, StreamsConcatenate) {
  const TestFolder folder;
  writeStream(folder / "a", {"1", "2"});
  writeStream(folder / "b", {"three", "4"});
  writeFile(folder / "ab", readFile(folder / "a") + readFile(folder / "b"));
  EXPECT_EQ(readStreams(folder / "ab"), (Texts{"1", "2", "three", "4"}));
  EXPECT_EQ(readSeeking(folder / "ab", 2), (Texts{"1", "2", "three", "4"}));
}

TEST(Records, AllDamageIsRefused) {
  const TestFolder folder;
  writeStream(folder / "x", {"one", "", "three"});
  expectAllDamageRefused(folder / "x", readStreams);
  expectAllDamageRefused(folder / "x", [](const std::string& path) { readSeeking(path, 3); });
}

TEST(Records, SwappedRecordsAreRefused) {
  const TestFolder folder;
  const auto offsets = writeStream(folder / "x", {"a", "b", "c"});
  std::string bytes = readFile(folder / "x");
  std::swap_ranges(&bytes[offsets[0]], &bytes[offsets[1]], &bytes[offsets[1]]);
  writeFile(folder / "x", bytes);
  EXPECT_EQ(errorOf([&] { readStreams(folder / "x"); }),
            folder / "x: corrupt: records are missing, repeated or out of order");
}

TEST(Records, WrongKindIsNamed) {
  const TestFolder folder;
  writeStream(folder / "x", {});
  EXPECT_EQ(errorOf([&] { const RecordReader reader(folder / "x", proto::KIND_INDEX); }),
            folder / "x: wrong kind of file: expected index, found features");
}

TEST(Records, OverlongRecordIsRefusedByItsLength) {
  const TestFolder folder;
  const auto offsets = writeStream(folder / "x", {"a"});
  writeFile(folder / "x", readFile(folder / "x").replace(offsets[0], 4, "\xff\xff\xff\x7f"));
  EXPECT_EQ(errorOf([&] { readStreams(folder / "x"); }),
            folder / "x: corrupt: a record claims 2147483647 bytes; the limit is 268435456");
}

}  // namespace
}  // namespace micc
