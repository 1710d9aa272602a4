#include <gtest/gtest.h>

#include <cmath>
#include <numbers>
#include <random>

#include "libmicc/index/still_features.h"
#include "libmicc/index/thumbnail_store.h"
#include "libmicc/index/thumbnails.h"

namespace micc {
namespace {

Image noisePicture(std::mt19937& random, int width, int height, int levels) {
  Image image(width, height);
  for (uint8_t& pixel : image.pixels) pixel = random() % levels;
  return image;
}

int largestError(const Image& a, const Image& b) {
  int largest = 0;
  for (size_t at = 0; at < a.pixels.size(); ++at)
    largest = std::max(largest, std::abs(a.pixels[at] - b.pixels.at(at)));
  return largest;
}

TEST(Place, KeepsAKeypointWithinItsSteps) {
  const float angle = 2;
  const Keypoint point{
      99.5F, 49.5F, 4 * std::cos(angle), -4 * std::sin(angle), 4 * std::sin(angle), 4 * std::cos(angle)};
  const Place place(point, 400, 100);
  EXPECT_NEAR(place.x(), 0.25, 1.0 / 128);
  EXPECT_NEAR(place.y(), 0.5, 1.0 / 128);
  EXPECT_EQ(place.angle(), std::lround(angle / (2 * std::numbers::pi) * 32));
  EXPECT_EQ(Place({0, 0, 8, 0, 0, 8}, 400, 100).scale(), place.scale() + Place::kScalesPerOctave);
}

TEST(Place, MirrorsAsTheKeypointDoes) {
  const Keypoint point{100, 20, 3, -4, 4, 3};
  const Keypoint mirrored{399 - 100, 20, -3, -4, 4, -3};
  EXPECT_EQ(Place(point, 400, 100).mirrored(), Place(mirrored, 400, 100));
}

TEST(Thumbnails, ComeBackWithinHalfAStep) {
  std::mt19937 random(1);
  for (int round = 0; round < 40; ++round) {
    const int levels = 2 << round % 8;
    std::vector<Image> images;
    while (images.size() < kThumbnailsPerChunk) {
      const bool repeat = !images.empty() && random() % 2 == 0;
      images.push_back(repeat ? images.back() : noisePicture(random, random() % 9, 1 + random() % 5, levels));
      if (!images.back().pixels.empty()) images.back().pixels[0] = random() % levels;
    }
    const std::vector<Image> decoded =
        decodeThumbnails(encodeThumbnails(images)).value_or(std::vector<Image>());
    ASSERT_EQ(decoded.size(), images.size());
    for (size_t number = 0; number < images.size(); ++number)
      EXPECT_LE(largestError(images[number], decoded[number]), 4);
  }
}

TEST(Thumbnails, DarkPicturesAreExactAndStillOnesCostLittle) {
  std::mt19937 random(2);
  const std::vector<Image> dark = {noisePicture(random, 68, 38, 6)};
  EXPECT_EQ(decodeThumbnails(encodeThumbnails(dark)), dark);
  const std::vector<Image> still(kThumbnailsPerChunk, noisePicture(random, 68, 38, 256));
  EXPECT_LT(encodeThumbnails(still).size(), 2 * encodeThumbnails({still.data(), 1}).size());
}

TEST(Thumbnails, MalformedChunksAreRefused) {
  std::mt19937 random(3);
  const std::string chunk = encodeThumbnails(std::vector{noisePicture(random, 5, 4, 99)});
  for (size_t size = 1; size < chunk.size(); ++size)
    EXPECT_FALSE(decodeThumbnails(chunk.substr(0, size))) << size;
}

TEST(Thumbnails, OneColourAndBarsAreBlankButADimSceneIsNot) {
  std::mt19937 random(4);
  Image bars(68, 38);
  for (size_t at = 0; at < bars.pixels.size(); ++at) bars.pixels[at] = 30 * (at % 68 / 10);
  EXPECT_TRUE(isBlank(bars));
  EXPECT_TRUE(isBlank(noisePicture(random, 68, 38, 3)));
  EXPECT_FALSE(isBlank(noisePicture(random, 68, 38, 10)));
}

TEST(Thumbnails, ATitleInAFrameIsNotBars) {
  Image title(68, 38);
  for (int y = 4; y < 34; ++y) {
    std::fill(title.row(y) + 5, title.row(y) + 63, 60);
    title.row(y)[4] = title.row(y)[63] = 30;
  }
  for (int x = 20; x < 50; x += 3) title.row(18)[x] = title.row(19)[x] = 220;
  EXPECT_FALSE(isBlank(title));
}

size_t storedThumbnails(bool still, size_t postings, size_t& bytes) {
  std::mt19937 random(5);
  const Image first = noisePicture(random, 68, 38, 8);
  ThumbnailStore store;
  for (int quarter = 0; quarter < 160; ++quarter) {
    const Image picture = still ? first : noisePicture(random, 68, 38, 8);
    if (quarter % 4 == 0) {
      store.addKeyframe(quarter / 4.0, picture, postings);
    } else {
      store.addGlimpse(quarter / 4.0, picture);
    }
  }
  CodedVideo video;
  video.entry.facts.duration = 40;
  store.finish(video);
  bytes = 40 * postings * 14;
  for (size_t chunk = 0; chunk < video.thumbnail_chunks.size(); ++chunk)
    bytes += video.thumbnail_chunks.at(chunk).size();
  return video.entry.thumbnail_times.size();
}

TEST(ThumbnailStore, KeepsGlimpsesAsFarAsTwentyMegabytesAnHourAllow) {
  size_t bytes = 0;
  EXPECT_EQ(storedThumbnails(true, 250, bytes), 160);
  EXPECT_LT(storedThumbnails(false, 250, bytes), 80);
  EXPECT_LT(bytes, 20e6 / 3600 * 40);
  EXPECT_GE(storedThumbnails(false, 150, bytes), 80);
  EXPECT_LT(bytes, 20e6 / 3600 * 40);
}

TEST(StillFeatures, AreKeptAtFirstAndThenOnlyAtEachRefresh) {
  FrameFeatures frame;
  frame.features = {{{10, 10}, {50, 10}}, std::vector<uint8_t>(2 * kSiftDimension, 7)};
  StillFeatureFilter filter;
  std::vector<int> times_with_both;
  for (int second = 0; second < 40; ++second) {
    frame.time = second;
    frame.features.keypoints[1].x += 5;
    const std::vector<size_t> kept = filter.keep(frame);
    EXPECT_EQ(kept.back(), 1);
    if (kept.size() == 2) times_with_both.push_back(second);
  }
  EXPECT_EQ(times_with_both, (std::vector{0, 1, 2, 16, 32}));
}

}  // namespace
}  // namespace micc
