#include "libmicc/features/describe_streams.h"

#include <gtest/gtest.h>

#include "libmicc/features/feature_stream.h"
#include "libmicc/video/keyframe_stream.h"
#include "tests/unit/support.h"

namespace micc {
namespace {

constexpr KeyframeOptions kSampledEveryTwoSeconds = {.interval = 2, .area = 500};

// A video for each count of keyframes, named after it.
void writeKeyframes(const std::string& path, const std::vector<int>& counts) {
  Output output(path);
  KeyframeWriter writer(output, kSampledEveryTwoSeconds);
  for (const int count : counts) {
    writer.beginVideo(std::to_string(count));
    for (int i = 0; i < count; ++i) writer.write({2.0 * i, Image(3, 2)});
    VideoFacts facts;
    facts.duration = 2.0 * count;
    writer.endVideo(facts);
  }
  writer.finish();
  output.commit();
}

void describeInto(const std::string& path, const std::vector<std::string>& inputs) {
  Output output(path);
  describeStreams(inputs, {.max_features = 9}, output);
  output.commit();
}

TEST(DescribeStreams, KeepsVideosFramesAndFactsInOrder) {
  const TestFolder folder;
  writeKeyframes(folder / "a", {3, 0});
  writeKeyframes(folder / "empty", {});
  writeKeyframes(folder / "b", {40});
  describeInto(folder / "out", {folder / "a", folder / "empty", folder / "b"});

  FeatureReader reader(folder / "out");
  EXPECT_EQ(reader.settings(), (FeatureSettings{kSampledEveryTwoSeconds, {.max_features = 9}}));
  for (const int count : {3, 0, 40}) {
    ASSERT_EQ(reader.nextVideo(), std::to_string(count));
    int seen = 0;
    while (const auto frame = reader.nextFrame()) EXPECT_EQ(frame->time, 2.0 * seen++);
    EXPECT_EQ(seen, count);
    EXPECT_EQ(reader.facts().duration, 2.0 * count);
  }
  EXPECT_FALSE(reader.nextVideo());
}

TEST(DescribeStreams, NoInputsGiveAStreamWithoutVideos) {
  const TestFolder folder;
  describeInto(folder / "out", {});
  EXPECT_FALSE(FeatureReader(folder / "out").nextVideo());
}

TEST(DescribeStreams, RefusesAllDamage) {
  const TestFolder folder;
  writeKeyframes(folder / "a", {2});
  expectAllDamageRefused(folder / "a",
                         [&](const std::string& path) { describeInto(folder / "out", {path}); });
}

}  // namespace
}  // namespace micc
