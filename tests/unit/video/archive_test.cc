#include "libmicc/video/archive.h"

#include <archive.h>
#include <archive_entry.h>
#include <gmock/gmock.h>

#include <algorithm>
#include <filesystem>
#include <map>
#include <random>

#include "libmicc/io/parallel.h"
#include "libmicc/video/byte_source.h"
#include "tests/unit/support.h"

namespace micc {
namespace {

using ArchiveContent = std::vector<std::pair<std::string, std::string>>;

// The extension chooses the format.
void writeArchive(const std::string& path, const ArchiveContent& members, const char* options = "") {
  archive* writer = archive_write_new();
  ASSERT_EQ(archive_write_set_format_filter_by_ext(writer, path.c_str()), ARCHIVE_OK);
  archive_write_set_options(writer, options);
  ASSERT_EQ(archive_write_open_filename(writer, path.c_str()), ARCHIVE_OK);
  for (const auto& [name, bytes] : members) {
    archive_entry* entry = archive_entry_new();
    archive_entry_set_pathname(entry, name.c_str());
    archive_entry_set_mode(entry, AE_IFREG | 0644);
    archive_entry_set_size(entry, std::ssize(bytes));
    archive_write_header(writer, entry);
    archive_write_data(writer, bytes.data(), bytes.size());
    archive_entry_free(entry);
  }
  archive_write_free(writer);
}

std::string bytesOfMember(const std::string& path) {
  const std::shared_ptr<ByteSource> source = openSource(path);
  std::string bytes(source->size().value() + 100, '\0');
  bytes.resize(source->readAt(0, bytes));
  return bytes;
}

ArchiveContent randomMembers(std::mt19937& random, int count) {
  ArchiveContent members;
  for (int number = 0; number < count; ++number) {
    std::string bytes(random() % 5000, '\0');
    for (char& byte : bytes) byte = static_cast<char>(random() % 16);
    members.emplace_back(std::string(1 + random() % 150, 'n') + std::to_string(number) + ".mp4", bytes);
  }
  return members;
}

TEST(Archive, MembersHaveTheirBytesInAnyOrderAndOnAnyThread) {
  const TestFolder folder;
  std::mt19937 random(1);
  ArchiveContent members = randomMembers(random, 24);
  const std::map<std::string, const char*> kinds = {
      {"a.tar", ""}, {"a.tar.gz", ""}, {"a.zip", ""}, {"stored.zip", "compression=store"}};
  for (const auto& kind : kinds) {
    const std::string path = folder / kind.first;
    writeArchive(path, members, kind.second);
    const bool in_place = kind.first == "a.tar" || kind.first == "stored.zip";
    EXPECT_EQ(listArchive(path).members.at(3).offset.has_value(), in_place) << path;
    std::ranges::shuffle(members, random);
    parallelFor(members.size(), 1, [&](size_t number, size_t) {
      EXPECT_EQ(bytesOfMember(path + "/" + members[number].first), members[number].second) << path;
    });
  }
}

TEST(Archive, TheLastMemberOfANameCounts) {
  const TestFolder folder;
  writeArchive(folder / "a.tar", {{"./x.mp4", "old"}, {"y.mp4", "other"}, {"/../x.mp4", "new"}});
  EXPECT_EQ(listArchive(folder / "a.tar").members.size(), 2);
  EXPECT_EQ(bytesOfMember(folder / "a.tar/x.mp4"), "new");
}

TEST(Archive, DamageIsAFileErrorAndNeverGivesWrongBytesOfAPackedMember) {
  const TestFolder folder;
  std::mt19937 random(2);
  const ArchiveContent members = randomMembers(random, 3);
  writeArchive(folder / "whole.zip", members);
  const std::string whole = readFile(folder / "whole.zip");
  int refused = 0;
  for (int trial = 0; trial < 60; ++trial) {
    std::string damaged = whole;
    damaged[random() % damaged.size()] ^= 0x10;
    if (trial % 4 == 0) damaged.resize(random() % damaged.size());
    const std::string path = folder / (std::to_string(trial) + ".zip");
    writeFile(path, damaged);
    for (const auto& [name, bytes] : members) {
      try {
        EXPECT_EQ(bytesOfMember(std::filesystem::path(path) / name), bytes) << trial;
      } catch (const FileError&) {
        ++refused;
      }
    }
  }
  EXPECT_GT(refused, 60);
}

}  // namespace
}  // namespace micc
