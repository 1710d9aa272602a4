#include "libmicc/search/rows.h"

#include <gtest/gtest.h>

#include <random>

namespace micc {
namespace {

// The query's span, and where it starts in the reference.
Verdict verdictOn(Span query, double reference_start, double score = 0.9) {
  return {{.score = score,
           .query = query,
           .reference = {reference_start, reference_start + query.length()},
           .edits = {}}};
}

Match matchOfVerdicts(const std::vector<Verdict>& all, int reference_seconds, int query_seconds) {
  const auto lasting = [](int seconds) {
    VideoEntry entry;
    for (int second = 0; second <= seconds; ++second) entry.addThumbnail(second, Image(1, 1));
    return entry;
  };
  Verdicts verdicts;
  for (const Verdict& verdict : all) verdicts.add(verdict);
  return matchOf({}, verdicts, lasting(reference_seconds), lasting(query_seconds));
}

TEST(Rows, HaveTheKindThatTheirCoverGives) {
  const Verdict copy = verdictOn({0, 10}, 0);
  EXPECT_EQ(matchOfVerdicts({copy}, 10, 10).kind, MatchKind::kDuplicate);
  EXPECT_EQ(matchOfVerdicts({copy}, 40, 10).kind, MatchKind::kExcerpt);
  EXPECT_EQ(matchOfVerdicts({copy}, 10, 40).kind, MatchKind::kContains);
  const Match overlap = matchOfVerdicts({copy}, 20, 40);
  EXPECT_EQ(overlap.kind, MatchKind::kOverlap);
  EXPECT_DOUBLE_EQ(overlap.reference_share, 0.5);
  EXPECT_DOUBLE_EQ(overlap.query_share, 0.25);
}

TEST(Rows, ShowTheBestOfTheRestOnlyIfThereIsNoCopy) {
  std::vector verdicts = {verdictOn({0, 10}, 0, 0.1)};
  EXPECT_EQ(matchOfVerdicts(verdicts, 40, 40).kind, MatchKind::kUnrelated);
  verdicts.push_back(verdictOn({10, 20}, 0, 0.3));
  EXPECT_EQ(matchOfVerdicts(verdicts, 40, 40).kind, MatchKind::kSimilar);
  verdicts.push_back(verdictOn({30, 40}, 20));
  const Match match = matchOfVerdicts(verdicts, 40, 40);
  ASSERT_EQ(match.stretches.size(), 1);
  EXPECT_EQ(match.stretches[0].query.start, 30);
}

TEST(Rows, JoinPiecesOfOneTimeMapAndKeepARecutApart) {
  const Match match = matchOfVerdicts(
      {verdictOn({11, 20}, 16, 0.8), verdictOn({20, 30}, 28, 0.95), verdictOn({0, 10}, 5)}, 40, 30);
  ASSERT_EQ(match.stretches.size(), 2);
  EXPECT_EQ(match.stretches[0].reference.start, 28);
  EXPECT_EQ(match.stretches[1].query.length(), 20);
  EXPECT_EQ(match.stretches[1].reference.end, 25);
  EXPECT_EQ(match.stretches[1].score, 0.9);
}

TEST(Rows, KeepARepeatButNotAnotherPlaceInAStillScene) {
  Verdict again = verdictOn({0, 10}, 20, 0.8);
  EXPECT_EQ(matchOfVerdicts({again, verdictOn({0, 10}, 0)}, 40, 10).stretches.size(), 2);
  again.still = again.scene_goes_on = true;
  EXPECT_EQ(matchOfVerdicts({again, verdictOn({0, 10}, 0)}, 40, 10).stretches.size(), 1);
}

TEST(Verdicts, DropAnEarlierCopyOnceBetterOnesCoverItInBothVideos) {
  Verdicts verdicts{{verdictOn({2, 8}, 32, 0.6), verdictOn({0, 10}, 0)}, {}};
  verdicts.dropExplained(20);
  EXPECT_EQ(verdicts.copies.size(), 2);
  verdicts.add(verdictOn({20, 30}, 30));
  verdicts.dropExplained(0);
  EXPECT_EQ(verdicts.copies.size(), 3);
  verdicts.dropExplained(20);
  ASSERT_EQ(verdicts.copies.size(), 2);
  EXPECT_EQ(verdicts.copies[0].stretch.score, 0.9);
}

TEST(ExtendByFramePairs, GoesOnAsFarAsStrongPairsLieOnTheTimeMap) {
  Candidate candidate;
  for (int second = 0; second < 30; ++second)
    candidate.pairs.push_back({1.0 * second, second + (second < 15 ? 5.0 : 9.0), second < 3 ? 0.01F : 1,
                               std::vector<Correspondence>(10)});
  Verdict verdict = verdictOn({6, 10}, 11);
  extendByFramePairs(verdict, candidate, 60, 60);
  EXPECT_EQ(verdict.stretch.query.start, 2.5);
  EXPECT_EQ(verdict.stretch.query.end, 14.5);
  EXPECT_EQ(verdict.stretch.reference.end, 19.5);
}

TEST(ExtendByFramePairs, TakesNoScatteredFeaturesForTheSameFootage) {
  std::mt19937 chance(1);
  Candidate candidate;
  for (int second = 0; second < 30; ++second) {
    FramePair pair{1.0 * second, second + 5.0, 1, std::vector<Correspondence>(8)};
    for (Correspondence& match : pair.correspondences) match.query = Place(chance());
    candidate.pairs.push_back(pair);
  }
  Verdict verdict = verdictOn({6, 10}, 11);
  extendByFramePairs(verdict, candidate, 60, 60);
  EXPECT_EQ(verdict.stretch.query.length(), 4);
}

}  // namespace
}  // namespace micc
