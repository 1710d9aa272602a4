#include "libmicc/vocabulary/batches.h"

#include <gtest/gtest.h>

#include <cstring>

#include "libmicc/features/feature_stream.h"
#include "tests/unit/support.h"

namespace micc {
namespace {

// Descriptors of four bytes that count up from 0.
void writeNumberedFeatures(const std::string& path, int videos, int frames, size_t frame_rows) {
  Output output(path);
  FeatureWriter writer(output, {.keyframes = {}, .features = {}, .dimension = sizeof(uint32_t)});
  uint32_t number = 0;
  for (int video = 0; video < videos; ++video) {
    writer.beginVideo("v");
    for (int i = 0; i < frames; ++i) {
      FrameFeatures frame;
      frame.features.descriptors.resize(frame_rows * sizeof number);
      for (size_t row = 0; row < frame_rows; ++row, ++number) {
        std::memcpy(&frame.features.descriptors[row * sizeof number], &number, sizeof number);
      }
      writer.write(frame);
    }
    writer.endVideo({});
  }
  writer.finish();
  output.commit();
}

TEST(Batches, GiveEveryDescriptorOnceAcrossVideosFilesAndBatches) {
  const TestFolder folder;
  writeNumberedFeatures(folder / "a", 3, 70, 5000);
  writeNumberedFeatures(folder / "empty", 2, 2, 0);
  std::vector<uint8_t> seen(3 * 70 * 5000);
  int batches = 0;
  forEachBatch({folder / "a", folder / "empty", folder / "a"}, std::nullopt, [&](const FeatureBatch& batch) {
    ++batches;
    for (size_t row = 0; row < batch.hashes.size(); ++row) {
      uint32_t number = 0;
      std::memcpy(&number, batch.descriptors.row(row), sizeof number);
      ++seen.at(number);
    }
  });
  EXPECT_GT(batches, 1);
  EXPECT_TRUE(seen == std::vector<uint8_t>(seen.size(), 2));
}

TEST(Batches, RefuseAllDamage) {
  const TestFolder folder;
  writeNumberedFeatures(folder / "a", 2, 2, 3);
  expectAllDamageRefused(folder / "a", [](const std::string& path) {
    forEachBatch({path}, std::nullopt, [](const FeatureBatch&) {});
  });
}

}  // namespace
}  // namespace micc
