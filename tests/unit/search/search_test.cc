// The whole funnel on painted pictures, without FFmpeg.
#include <gtest/gtest.h>

#include <cmath>
#include <random>

#include "libmicc/index/index_builder.h"
#include "libmicc/search/filmstrip.h"
#include "libmicc/search/homography.h"
#include "libmicc/search/searcher.h"
#include "libmicc/search/stretch.h"
#include "tests/unit/support.h"

namespace micc {
namespace {

constexpr int kPaintedWidth = 200;
constexpr int kPaintedHeight = 112;
constexpr int kPaintedSeconds = 6;

// Blobs on a ground that `scene` decides; a third of them wander as `action` decides.
Image paintedFrame(int scene, int action, double time, bool mirrored) {
  std::mt19937 looks(scene);
  std::mt19937 moves(action);
  const auto share = [](std::mt19937& random) { return static_cast<double>(random() % 1000) / 1000; };
  Image picture(kPaintedWidth, kPaintedHeight);
  std::fill(picture.pixels.begin(), picture.pixels.end(), 128);
  for (int blob = 0; blob < 150; ++blob) {
    const double wander = blob % 3 == 0 ? 9 : 0;
    const double phase = 6 * share(moves) + time * (0.5 + share(moves));
    const double x = share(looks) * kPaintedWidth + wander * std::sin(phase);
    const double y = share(looks) * kPaintedHeight + wander * std::cos(1.3 * phase);
    const double radius = 3 + 7 * share(looks);
    const double depth = 160 * share(looks) - 80;
    for (int row = std::max(0, static_cast<int>(y - radius));
         row < std::min(kPaintedHeight + 0.0, y + radius); ++row) {
      for (int column = std::max(0, static_cast<int>(x - radius));
           column < std::min(kPaintedWidth + 0.0, x + radius); ++column) {
        const double inside = 1 - ((column - x) * (column - x) + (row - y) * (row - y)) / (radius * radius);
        uint8_t& pixel = picture.row(row)[mirrored ? kPaintedWidth - 1 - column : column];
        if (inside > 0) pixel = static_cast<uint8_t>(std::min(255.0, std::max(0.0, pixel + depth * inside)));
      }
    }
  }
  return picture;
}

class SearchOfPaintings : public testing::Test {
 protected:
  CodedVideo coded(int scene, int action, double start = 0, bool mirrored = false) const {
    VideoCoder coder(quantiser_, 1);
    for (int second = 0; second < kPaintedSeconds; ++second) {
      Keyframe frame{static_cast<double>(second), paintedFrame(scene, action, start + second, mirrored)};
      for (double time = second - 0.75; second > 0 && time < second; time += 0.25) {
        frame.glimpses.push_back(
            {time, shrink(paintedFrame(scene, action, start + time, mirrored), kThumbnailArea)});
      }
      coder.add(describeKeyframe(frame, {.max_features = 100}));
    }
    VideoFacts facts;
    facts.duration = kPaintedSeconds;
    facts.width = kPaintedWidth;
    facts.height = kPaintedHeight;
    return coder.finish("painting", facts);
  }

  Index indexOf(const std::string& name, const std::vector<CodedVideo>& videos) const {
    Output output(folder_ / name);
    IndexBuilder builder(output, {});
    for (const CodedVideo& video : videos) builder.add(video);
    builder.finish();
    output.commit();
    return Index::open(folder_ / name).at(0);
  }

  std::vector<Match> search(std::vector<Index> indexes, const CodedVideo& video,
                            const SearchOptions& options = {}) const {
    return Searcher(std::move(indexes), quantiser_, options).search(storedQuery(video), [](VideoId) {
      return true;
    });
  }

  TestFolder folder_;
  Quantiser quantiser_{builtInVocabulary(), {.device = Device::kCpu}, 0};
};

TEST_F(SearchOfPaintings, AStoredVideoFindsItsMirrorImageInAnyShard) {
  const CodedVideo other = coded(1, 1);
  const CodedVideo original = coded(2, 2);
  const CodedVideo query = coded(2, 2, 2.25, true);
  const std::vector<Match> matches = search({indexOf("both", {other, original})}, query);
  ASSERT_EQ(matches.size(), 1);
  ASSERT_EQ(matches[0].stretches.size(), 1);
  const Stretch& stretch = matches[0].stretches[0];
  EXPECT_EQ(matches[0].reference, (VideoId{0, 1}));
  EXPECT_EQ(matches[0].kind, MatchKind::kOverlap);
  EXPECT_EQ(editNames(stretch.edits), "mirrored");
  EXPECT_NEAR(stretch.reference.start, 2.25, 0.25);  // one glimpse
  EXPECT_NEAR(stretch.query.end, 3.75, 0.25);

  const std::vector<Match> sharded = search({indexOf("a", {other}), indexOf("b", {original})}, query);
  ASSERT_EQ(sharded.size(), 1);
  EXPECT_EQ(sharded[0].reference, (VideoId{1, 0}));
  EXPECT_EQ(sharded[0].score(), stretch.score);
}

TEST_F(SearchOfPaintings, TheSearchBackFindsTheSameStretchFromTheOtherSide) {
  const CodedVideo newer = coded(2, 2, 2.25, true);
  const std::vector<Searcher::BothWays> found =
      Searcher({indexOf("x", {coded(1, 1), coded(2, 2), newer})}, quantiser_)
          .searchBothWays({0, 2}, storedQuery(newer), [](VideoId video) { return video.video < 2; });
  ASSERT_EQ(found.size(), 1);
  EXPECT_EQ(found[0].reference, (VideoId{0, 1}));
  const Match forth = found[0].forward.value_or(Match());
  const Match back = found[0].backward.value_or(Match());
  EXPECT_EQ(back.reference, (VideoId{0, 2}));
  EXPECT_EQ(editNames(back.stretches.at(0).edits), "mirrored");
  EXPECT_NEAR(forth.stretches.at(0).reference.start, 2.25, 0.25);
  EXPECT_NEAR(back.stretches.at(0).query.start, 2.25, 0.25);
}

TEST_F(SearchOfPaintings, APlainDuplicateIsGivenFromTheSameSideWhicheverIsTheQuery) {
  std::vector<CodedVideo> videos = {coded(2, 2), coded(2, 2)};
  videos[0].entry.facts.bit_rate = 1;
  const Searcher searcher({indexOf("x", videos)}, quantiser_);
  for (const uint32_t own : {0, 1}) {
    const auto found = searcher.searchBothWays({0, own}, storedQuery(videos[own]),
                                               [&](VideoId video) { return video.video != own; });
    ASSERT_EQ(found.size(), 1);
    EXPECT_EQ(found[0].forward.has_value(), own == 0);
    EXPECT_EQ(found[0].backward.has_value(), own == 1);
  }
}

TEST_F(SearchOfPaintings, OnlyMotionTellsAnotherMomentFromACopy) {
  const Index index = indexOf("x", {coded(3, 3)});
  const CodedVideo query = coded(3, 4);
  EXPECT_TRUE(search({index}, query).empty());
  EXPECT_EQ(search({index}, query, {.similar = true}).at(0).kind, MatchKind::kSimilar);
  EXPECT_TRUE(isCopy(search({index}, query, {.last_stage = Stage::kPictures}).at(0).kind));
}

TEST(ShiftFit, RecoversAnAffineMap) {
  const Homography truth{{1.1, 0.2, 0.05, -0.1, 0.9, -0.3, 0, 0, 1}};
  ShiftFit fit;
  for (const Point at : {Point{-1, -1}, Point{1, -1}, Point{0, 1}, Point{0.3, 0.2}}) {
    fit.add(at, {1, 0, 1}, {truth(at).x - at.x, truth(at).y - at.y});
  }
  const Homography identity = fit.solve(0, 1e9) * truth.inverse();
  for (size_t term = 0; term < 9; ++term) EXPECT_NEAR(identity.m[term], term % 4 == 0 ? 1 : 0, 1e-5);
}

TEST(Edits, AreReadOffTheTransform) {
  const auto names = [](const Homography& map, const Rectangle& query = {}) {
    return editNames(editsOf(map, 1, 1, {}, query));
  };
  EXPECT_EQ(names({}), "none");
  EXPECT_EQ(names(Homography::scaling(-1, 1, 1, 0)), "mirrored");
  EXPECT_EQ(names({{0, -1, 1, 1, 0, 0, 0, 0, 1}}), "rotated");
  EXPECT_EQ(names(Homography::scaling(2, 2, -0.5, -0.5)), "cropped");
  EXPECT_EQ(names(Homography::scaling(1, 0.5, 0, 0.25)), "inset");
  EXPECT_EQ(names(Homography::scaling(1, 0.5, 0, 0.25), {0, 0.25, 1, 0.75}), "none");
}

TEST(Filmstrip, AGuessDoesNotChangeWhichIsNearest) {
  VideoEntry entry;
  for (const double time : {0.0, 0.5, 0.5, 0.5, 1.0, 3.0, 3.25}) entry.addThumbnail(time, Image());
  const Filmstrip strip(entry, nullptr);
  for (int eighth = -4; eighth < 32; ++eighth) {
    for (int guess = 0; guess < strip.size(); ++guess)
      EXPECT_EQ(strip.nearest(eighth / 8.0, guess), strip.nearest(eighth / 8.0))
          << eighth << " from " << guess;
  }
}

TEST(Filmstrip, SharesCountOnlyTheTimeWithAPicture) {
  VideoEntry entry;
  entry.facts.duration = 9.5;
  for (int second = 0; second < 10; ++second) entry.addThumbnail(second, second < 5 ? Image() : Image(1, 1));
  const Filmstrip strip(entry, nullptr);
  EXPECT_DOUBLE_EQ(strip.shareCovered({{0, 4.5}}), 0);
  EXPECT_DOUBLE_EQ(strip.shareCovered({{6, 7.5}, {5.5, 7}}), 0.4);
  EXPECT_TRUE(coverAll(strip, {{5, 9.5}}));
}

}  // namespace
}  // namespace micc
