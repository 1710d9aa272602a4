#include "libmicc/video/keyframe_stream.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "tests/unit/support.h"

namespace micc {
namespace {

const VideoFacts kFacts{1.5, 2.5, 640, 360, 25, "h264", 1000, 2, 3, true, "cut short"};

Image sixPixels() {
  Image picture(3, 2);
  picture.pixels = {1, 2, 3, 4, 5, 255};
  return picture;
}

void writeStream(const std::string& path, double interval, const std::vector<Keyframe>& frames) {
  Output output(path);
  KeyframeWriter writer(output, {.interval = interval});
  writer.beginVideo("caf\xe9.mp4");
  for (const Keyframe& frame : frames) writer.write(frame);
  writer.endVideo(kFacts);
  writer.finish();
  output.commit();
}

void readToEnd(const std::string& path) {
  KeyframeReader reader(path);
  while (reader.nextVideo()) continue;
}

TEST(KeyframeStream, ConcatenatedStreamsReadBack) {
  const TestFolder folder;
  writeStream(folder / "a", 1, {{0.25, sixPixels(), {{0.1, sixPixels()}}}});
  writeStream(folder / "b", 2, {{0.25, sixPixels(), {{0.1, sixPixels()}}}});
  writeFile(folder / "ab", readFile(folder / "a") + readFile(folder / "b"));
  KeyframeReader reader(folder / "ab");
  for (const double interval : {1, 2}) {
    EXPECT_EQ(reader.nextVideo(), "caf\xe9.mp4");
    EXPECT_EQ(reader.settings().interval, interval);
    const Keyframe frame = reader.nextFrame().value_or(Keyframe());
    EXPECT_EQ(frame.time, 0.25);
    EXPECT_EQ(frame.picture, sixPixels());
    EXPECT_EQ(frame.glimpses, (std::vector<Glimpse>{{0.1, sixPixels()}}));
    EXPECT_FALSE(reader.nextFrame());
    EXPECT_EQ(reader.facts(), kFacts);
  }
  EXPECT_FALSE(reader.nextVideo());
}

TEST(KeyframeStream, AllDamageIsRefused) {
  const TestFolder folder;
  writeStream(folder / "a", 1, {{0, sixPixels()}, {1, sixPixels()}});
  expectAllDamageRefused(folder / "a", readToEnd);
}

TEST(KeyframeStream, NonsenseWithGoodChecksumsIsRefused) {
  const TestFolder folder;
  const auto errorWith = [&](double interval, const std::vector<Keyframe>& frames) {
    writeStream(folder / "a", interval, frames);
    return errorOf([&] { readToEnd(folder / "a"); });
  };
  Image misfit = sixPixels();
  misfit.width = 4;
  EXPECT_THAT(errorWith(1, {{0, misfit}}), testing::HasSubstr("does not fit"));
  EXPECT_THAT(errorWith(1, {{1, sixPixels()}, {1, sixPixels()}}), testing::HasSubstr("out of order"));
  EXPECT_THAT(errorWith(0, {}), testing::HasSubstr("impossible settings"));
}

}  // namespace
}  // namespace micc
