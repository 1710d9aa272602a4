// The verdict on evidence that is written out by hand.
#include "libmicc/search/verdict.h"

#include <gtest/gtest.h>

#include <random>

namespace micc {
namespace {

constexpr Motion kSharedMotion{.amount = 10, .shared = 9, .alike = 9};
constexpr Motion kOtherMotion{.amount = 10, .shared = 0.5, .alike = 2};
constexpr double kAmpleSupport = 100;

// A stretch of `count` samples that look alike, with `motion` from each to the next.
Evidence traced(size_t count, Motion motion, double likeness = 0.95, double sameness = 0.95) {
  const Sample sample{.frames = {},
                      .look = Sample::Look::kAlike,
                      .likeness = likeness,
                      .sameness = sameness,
                      .motion = motion};
  Trace trace{.line = {}, .samples = std::vector(count, sample), .end = count};
  trace.samples[0].motion = {};
  return {.support = kAmpleSupport, .trace = trace};
}

MatchKind kindOf(const Evidence& evidence, const SearchOptions& options = {}) {
  const double score = judge(evidence, options).stretch.score;
  return score >= kCopyScore      ? MatchKind::kOverlap
         : score >= kSimilarScore ? MatchKind::kSimilar
                                  : MatchKind::kUnrelated;
}

TEST(Judge, TakesSharedMotionForACopyAndPassesThePlaceOn) {
  Evidence evidence = traced(10, kSharedMotion);
  evidence.stretch.query = {3, 13};
  evidence.scene_goes_on = true;
  const Verdict verdict = judge(evidence);
  EXPECT_NEAR(verdict.stretch.score, 0.99, 1e-6);
  EXPECT_NEAR(verdict.stretch.likeness, 0.95, 1e-6);
  EXPECT_EQ(verdict.stretch.query.end, 13);
  EXPECT_FALSE(verdict.still);
  EXPECT_TRUE(verdict.scene_goes_on);
}

TEST(Judge, TakesOtherMotionInTheSameSceneForAnotherMoment) {
  EXPECT_EQ(kindOf(traced(10, kOtherMotion)), MatchKind::kSimilar);
  EXPECT_TRUE(isCopy(kindOf(traced(10, kOtherMotion), {.last_stage = Stage::kPictures})));
}

TEST(Judge, AsksThatAStillSceneLooksJustTheSame) {
  EXPECT_TRUE(isCopy(kindOf(traced(10, {}))));
  EXPECT_TRUE(judge(traced(10, {})).still);
  EXPECT_EQ(kindOf(traced(10, {}, 0.95, 0.6)), MatchKind::kSimilar);
}

TEST(Judge, LetsFeaturesMakeUpForACaption) {
  Evidence evidence = traced(10, {.amount = 10, .shared = 3.5, .alike = 5}, 0.4, 0.3);
  EXPECT_TRUE(isCopy(kindOf(evidence)));
  evidence.support = 0;
  EXPECT_EQ(kindOf(evidence), MatchKind::kUnrelated);
}

TEST(Judge, AsksMoreOfFramesThatWereShiftedOneByOne) {
  Trace trace = traced(100, {.amount = 10, .shared = 4.1, .alike = 7}, 1, 0.7).trace.value_or(Trace());
  EXPECT_TRUE(isCopy(kindOf({.support = kAmpleSupport, .trace = trace})));
  trace.stabilised = true;
  EXPECT_EQ(kindOf({.support = kAmpleSupport, .trace = trace}), MatchKind::kSimilar);
}

TEST(Judge, TakesOneInstantForACopyOnlyIfAVideoHasNoMore) {
  Evidence evidence = traced(1, {});
  EXPECT_EQ(kindOf(evidence), MatchKind::kSimilar);
  evidence.covers_a_video = true;
  EXPECT_TRUE(isCopy(kindOf(evidence)));
}

TEST(Judge, TrustsFeaturesAloneOnlyWherePicturesAreLeftOut) {
  EXPECT_EQ(kindOf({.support = 1e6}), MatchKind::kUnrelated);
  EXPECT_GT(judge({.support = 30}).stretch.score, judge({.support = 20}).stretch.score);
  EXPECT_DOUBLE_EQ(judge({.support = 20}, {.last_stage = Stage::kGeometry}).stretch.score, kCopyScore);
  EXPECT_DOUBLE_EQ(judge({.cosine = 0.02}, {.method = Method::kHe}).stretch.score, kCopyScore);
}

TEST(Judge, StaysInRangeAndNeverMindsMoreSupport) {
  std::mt19937 random(1);
  const auto share = [&] { return std::uniform_real_distribution()(random); };
  for (int trial = 0; trial < 2000; ++trial) {
    const double amount = trial % 4 == 0 ? 0 : 20 * share();
    const Motion motion{amount, amount * share(), amount * share()};
    const double likeness = share();
    Evidence evidence = traced(1 + trial % 7, motion, likeness, likeness * share());
    evidence.covers_a_video = trial % 3 == 0;
    evidence.support = kAmpleSupport * share();
    const double score = judge(evidence).stretch.score;
    ASSERT_TRUE(score >= 0 && score <= 1) << trial;
    evidence.support += 10;
    ASSERT_GE(judge(evidence).stretch.score, score) << trial;
  }
}

}  // namespace
}  // namespace micc
