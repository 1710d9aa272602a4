#include "libmicc/proof/photo_bytes.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <random>

#include "tests/unit/support.h"

namespace micc {
namespace {

using namespace std::string_literals;
using testing::ElementsAre;
using testing::IsEmpty;

class PhotoBytes : public testing::Test {
 protected:
  static void SetUpTestSuite() {
    const TestFolder folder;
    ffmpeg(
        folder,
        "-f lavfi -i testsrc=s=64x64:d=0.04 -q:v 4 a.jpg a.png a.webp -cpu-used 8 -pix_fmt yuv420p a.avif");
    for (const std::string type : {"jpg", "png", "webp", "avif"})
      files()[type] = readFile(folder / ("a." + type));
  }

  static std::map<std::string, std::string>& files() {
    static std::map<std::string, std::string> by_type;
    return by_type;
  }

  static Surplus beyond(const std::string& own, const std::string& kept) {
    Items ours;
    Items theirs;
    siftPhoto(own, ours);
    siftPhoto(kept, theirs);
    return ours.beyond(theirs, 0);
  }

  static std::string withSegment(char marker, const std::string& body) {
    const size_t size = body.size() + 2;
    return std::string(files()["jpg"])
        .insert(2, std::string{'\xff', marker, static_cast<char>(size >> 8), static_cast<char>(size)} + body);
  }
};

TEST_F(PhotoBytes, PlainFilesHaveNothingButTheirPicture) {
  for (const auto& [type, bytes] : files()) {
    EXPECT_THAT(beyond(bytes, ""), IsEmpty()) << type;
    EXPECT_THAT(beyond(bytes + "secret", bytes), ElementsAre("extra data at its end")) << type;
  }
}

TEST_F(PhotoBytes, StepsAreReadInTheirOrder) {
  Items items;
  const JpegSteps steps = siftPhoto(files()["jpg"], items).steps[0].value_or(JpegSteps());
  // Half of MPEG-1's table.
  EXPECT_THAT((std::array{steps[0], steps[2], steps[7], steps[56], steps[63]}),
              ElementsAre(8, 9, 17, 13, 41));
}

TEST_F(PhotoBytes, TagsAreComparedOneByOneInEitherByteOrder) {
  const auto exif = [](const std::string& tiff) { return withSegment('\xe1', "Exif\0\0"s + tiff); };
  const std::string rating = "\x47\x46\0\3\0\0\0\1\0\5\0\0"s;
  const std::string width = "\1\0\0\3\0\0\0\1\0\x40\0\0"s;
  const std::string big = exif("MM\0*\0\0\0\x08\0\2"s + width + rating + "\0\0\0\0"s);
  const std::string little = exif("II*\0\x08\0\0\0\1\0\x46\x47\3\0\1\0\0\0\5\0\0\0\0\0\0\0"s);
  const std::string sized = "MM\0*\0\0\0\x08\0\1"s + width + "\0\0\0\0"s;
  EXPECT_THAT(beyond(big, little), IsEmpty());
  EXPECT_THAT(beyond(exif(sized), ""), IsEmpty());
  EXPECT_THAT(beyond(big, exif(sized)), ElementsAre("EXIF tags of its own"));
  EXPECT_THAT(beyond(exif(sized + "unused"), big), ElementsAre("EXIF tags of its own"));
}

TEST_F(PhotoBytes, OtherSegmentsAreItems) {
  EXPECT_THAT(beyond(withSegment('\xe1', "http://ns.adobe.com/xap/1.0/\0<x/>"s), ""),
              ElementsAre("XMP tags"));
  EXPECT_THAT(beyond(withSegment('\xe2', "ICC_PROFILE\0\1\1wide"s), ""), ElementsAre("a colour profile"));
  EXPECT_THAT(beyond(withSegment('\xfe', "Grandmother, 1952"), ""), ElementsAre("extra data"));
  EXPECT_THAT(beyond(withSegment('\xed', "Photoshop 3.0\0008BIM\4\4\0\0\0\0\0\0"s), ""), IsEmpty());
  EXPECT_THAT(beyond(withSegment('\xed', "Photoshop 3.0\0008BIM\4\4\0\0\0\0\0\2hi"s), ""),
              ElementsAre("IPTC tags"));
}

TEST_F(PhotoBytes, BytesThatAreInsertedAnywhereShow) {
  std::mt19937 random(1);
  for (const auto& [type, bytes] : files()) {
    Items kept;
    const uint64_t signal = siftPhoto(bytes, kept).hash;
    for (int trial = 0; trial < 100; ++trial) {
      const size_t at = random() % std::min<size_t>(bytes.size(), 400);
      Items own;
      const uint64_t changed = siftPhoto(std::string(bytes).insert(at, "a hidden message"), own).hash;
      EXPECT_TRUE(changed != signal || !own.beyond(kept, 0).empty()) << type << " at " << at;
    }
  }
}

}  // namespace
}  // namespace micc
