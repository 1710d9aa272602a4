// The signs of traces, and the verdict on them, for traces that are written out block by block.
#include "libmicc/search/verdict.h"

#include <gtest/gtest.h>

#include <random>

namespace micc {
namespace {

constexpr int kBlockColumns = 11;
constexpr int kBlockRows = 6;

// Mean squares of a well-textured block, and of a clear change.
constexpr BlockPair kBackground{.look = {40, 40, 39.6}, .change = {0.1, 0.1, 0}};
constexpr BlockPair kMovingAlike{.look = {40, 40, 39}, .change = {60, 60, 58}, .nearby_change = 50};
constexpr BlockPair kMovingOtherwise{.look = {40, 40, 4}, .change = {60, 60, 0}, .nearby_change = 50};
constexpr BlockPair kCaption{.look = {40, 400, 0}, .change = {0.1, 0.1, 0}};
constexpr BlockPair kOtherText{.look = {40, 40, 8}, .change = {0.1, 0.1, 0}};
constexpr BlockPair kUnrelated{.look = {40, 40, 0}, .change = {60, 60, 0}, .nearby_change = 50};

struct Scene {
  BlockPair middle = kMovingAlike;  // six blocks
  BlockPair bottom = kBackground;   // the last row
  BlockPair rest = kBackground;
  size_t seconds = 6;
  bool whole = true;
};

Evidence evidenceOf(const Scene& scene) {
  Trace trace{.end = scene.seconds};
  Sample sample{.frames = {}, .look = Sample::Look::kAlike};
  for (int row = 0; row < kBlockRows; ++row) {
    for (int column = 0; column < kBlockColumns; ++column) {
      const bool middle = (row == 2 || row == 3) && std::abs(column - 5) <= 1;
      const BlockPair& block = middle ? scene.middle : row + 1 == kBlockRows ? scene.bottom : scene.rest;
      trace.blocks.push_back({1.0 * column / kBlockColumns, 1.0 * row / kBlockRows,
                              (column + 1.0) / kBlockColumns, (row + 1.0) / kBlockRows});
      sample.appearance.blocks.push_back(block);
      sample.appearance.likeness += blockLikeness(block.look) / (kBlockRows * kBlockColumns);
      sample.motion.amount += block.change.aa > 1;
      sample.motion.shared += block.change.ab > 1;
    }
  }
  trace.samples.assign(scene.seconds, sample);
  const Span span{0, static_cast<double>(scene.seconds) - 0.5};
  const Stretch stretch{.query = span, .reference = span, .edits = {}};
  return {stretch, 0, 100, measureSigns(trace, {stretch, 100, 0, scene.whole})};
}

Signs signsOf(const Scene& scene) { return evidenceOf(scene).signs.value_or(Signs()); }

MatchKind kindOf(const Evidence& evidence, const SearchOptions& options = {}) {
  const double score = judge(evidence, options).stretch.score;
  return score >= kCopyScore      ? MatchKind::kOverlap
         : score >= kSimilarScore ? MatchKind::kSimilar
                                  : MatchKind::kUnrelated;
}

TEST(Judge, MakesAllowanceForOneFrameOnlyInAnInstant) {
  const Evidence instant = evidenceOf({.seconds = 1});
  Trace trace{.samples = {Sample{.frames = {}, .look = Sample::Look::kAlike}}, .end = 1};
  trace.blocks = {{0, 0, 1, 1}};
  trace.samples[0].appearance.blocks = {kBackground};
  Stretch longer = instant.stretch;
  longer.query = longer.reference = {0, 1.6};
  EXPECT_EQ(measureSigns(trace, {instant.stretch, 100, 0, true})[Sign::kOneFrame], 1);
  EXPECT_EQ(measureSigns(trace, {longer, 100, 0, true})[Sign::kOneFrame], 0);
}

TEST(Judge, TakesSharedMotionForACopyAndPassesThePlaceOn) {
  Evidence evidence = evidenceOf({});
  evidence.scene_goes_on = true;
  const Verdict verdict = judge(evidence);
  EXPECT_GT(verdict.stretch.score, 0.9);
  EXPECT_NEAR(verdict.stretch.likeness, 1, 1e-6);
  EXPECT_EQ(verdict.stretch.query.end, 5.5);
  EXPECT_FALSE(verdict.still);
  EXPECT_FALSE(verdict.doubtful);
  EXPECT_TRUE(verdict.scene_goes_on);
}

TEST(Judge, LetsASmallForegroundOutvoteALargeBackground) {
  const Evidence evidence = evidenceOf({.middle = kMovingOtherwise});
  EXPECT_EQ(kindOf(evidence), MatchKind::kSimilar);
  EXPECT_TRUE(isCopy(kindOf(evidence, {.last_stage = Stage::kPictures})));
}

TEST(Judge, TellsACaptionOnAStillFromOtherTextInIt) {
  EXPECT_TRUE(judge(evidenceOf({.middle = kBackground})).still);
  EXPECT_TRUE(isCopy(kindOf(evidenceOf({.middle = kBackground}))));
  EXPECT_TRUE(isCopy(kindOf(evidenceOf({.middle = kBackground, .bottom = kCaption}))));
  EXPECT_EQ(kindOf(evidenceOf({.middle = kOtherText})), MatchKind::kSimilar);
}

TEST(Judge, TakesASharedBannerForNothing) {
  EXPECT_EQ(kindOf(evidenceOf({.middle = kUnrelated, .rest = kUnrelated})), MatchKind::kUnrelated);
}

TEST(Judge, TakesOneInstantForACopyOnlyIfAVideoHasNoMore) {
  EXPECT_EQ(kindOf(evidenceOf({.seconds = 1, .whole = false})), MatchKind::kSimilar);
  EXPECT_TRUE(isCopy(kindOf(evidenceOf({.seconds = 1}))));
}

TEST(Judge, TrustsFeaturesAloneOnlyWherePicturesAreLeftOut) {
  EXPECT_EQ(kindOf({.support = 1e6}), MatchKind::kUnrelated);
  EXPECT_GT(judge({.support = 30}).stretch.score, judge({.support = 20}).stretch.score);
  EXPECT_DOUBLE_EQ(judge({.support = 20}, {.last_stage = Stage::kGeometry}).stretch.score, kCopyScore);
  EXPECT_DOUBLE_EQ(judge({.cosine = 0.02}, {.method = Method::kHe}).stretch.score, kCopyScore);
}

TEST(Judge, DoubtsFeaturesWithoutPicturesUnlessTheyMayBeALogo) {
  EXPECT_TRUE(judge({.support = 40, .middle_support = 15}).doubtful);
  Evidence evidence{.support = 40};
  EXPECT_FALSE(judge(evidence).doubtful);
  evidence.stretch.transform = Homography::scaling(0.3, 0.3).m;
  EXPECT_TRUE(judge(evidence).doubtful);
}

TEST(Judge, StaysInRangeAndCountsEachSignOneWay) {
  std::mt19937 random(1);
  for (int trial = 0; trial < 500; ++trial) {
    Signs signs;
    for (double& value : signs.values)
      value = std::pow(std::uniform_real_distribution()(random), 1 + trial % 9);
    const auto scoreWithMore = [&](Sign sign, double more) {
      Evidence evidence{.signs = signs};
      evidence.signs.value()[sign] += more;
      return judge(evidence).stretch.score;
    };
    const double score = scoreWithMore(Sign::kSupport, 0);
    ASSERT_TRUE(score >= 0 && score <= 1) << trial;
    for (const Sign sign : {Sign::kSupport, Sign::kLikeness, Sign::kSharedChange, Sign::kSameInstant})
      ASSERT_GE(scoreWithMore(sign, 0.5), score) << trial;
    for (const Sign sign :
         {Sign::kConflicts, Sign::kUnexplained, Sign::kReversed, Sign::kSkewed, Sign::kStabilised})
      ASSERT_LE(scoreWithMore(sign, 0.5), score) << trial;
  }
}

TEST(Signs, CallADifferenceExplainedOnlyIfItIsOnOneSide) {
  EXPECT_EQ(signsOf({.middle = kCaption})[Sign::kUnexplained], 0);
  EXPECT_NEAR(signsOf({.middle = kCaption})[Sign::kOverlay], std::log1p(6), 1e-5);
  EXPECT_NEAR(signsOf({.middle = kOtherText})[Sign::kUnexplained], 6 / 6.7, 1e-5);
  EXPECT_EQ(signsOf({.middle = kOtherText})[Sign::kOverlay], 0);
}

TEST(Signs, DoNotGrowOverALongStretch) {
  for (const BlockPair& middle : {kMovingAlike, kMovingOtherwise}) {
    const Signs brief = signsOf({.middle = middle, .seconds = 11});
    const Signs lengthy = signsOf({.middle = middle, .seconds = 1000});
    for (size_t sign = 0; sign < kSignCount; ++sign)
      EXPECT_NEAR(lengthy.values[sign], brief.values[sign], 0.05) << kSignNames[sign].name;
  }
}

}  // namespace
}  // namespace micc
