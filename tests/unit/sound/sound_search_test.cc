#include "libmicc/search/sound_search.h"

#include <gtest/gtest.h>

#include "libmicc/index/index_builder.h"
#include "tests/unit/sound/tunes.h"
#include "tests/unit/support.h"

namespace micc {
namespace {

// Tunes 1 and 2 in one index, and in another a file with tunes 3 and 4 as two tracks.
const Collection& tuneCollection() {
  static const Collection collection = [] {
    const TestFolder folder;
    const auto block = [](unsigned seed, double seconds, int track) {
      return blockOf({tune({.seed = seed, .seconds = seconds})}, 0, kSpectrumRate, track);
    };
    std::vector<Index> indexes;
    for (const std::vector<CodedVideo>& files :
         {std::vector{heardFile({block(1, 30, 0)}), heardFile({block(2, 8, 0)})},
          std::vector{heardFile({block(3, 8, 0), block(4, 8, 1)})}}) {
      Output output(folder / std::to_string(indexes.size()));
      IndexBuilder builder(output, {});
      for (const CodedVideo& file : files) builder.add(file);
      builder.finish();
      output.commit();
      indexes.push_back(Index::open(output.name()).at(0));
    }
    return Collection(indexes);
  }();
  return collection;
}

std::vector<Match> matchesBySound(const std::vector<Samples>& parts,
                                  Fingerprinter::Use use = Fingerprinter::Use::kQuery,
                                  int rate = kSpectrumRate) {
  Samples samples;
  for (const Samples& part : parts) samples.insert(samples.end(), part.begin(), part.end());
  const CodedVideo query = heardFile({blockOf({samples}, 0, rate)}, use);
  return searchSound(
      tuneCollection(), query.entry, {query.entry.sound, query.sound}, [](VideoId) { return true; },
      kCopyScore);
}

void expectTimes(const Stretch& stretch, Span query, Span reference) {
  EXPECT_NEAR(stretch.query.start, query.start, 0.1);
  EXPECT_NEAR(stretch.query.end, query.end, 0.1);
  EXPECT_NEAR(stretch.reference.start, reference.start, 0.1);
  EXPECT_NEAR(stretch.reference.end, reference.end, 0.1);
}

TEST(SoundSearch, FindsAnExcerptAtAnySpeedPitchAndRate) {
  for (const TunePart& part : {TunePart{1, 7.3, 3},
                               {1, 7.3, 6, 1.1, 1.1},
                               {1, 7.3, 6, 0.85, 1},
                               {1, 7.3, 6, 1, 1.0595},
                               {1, 7.3, 3, 1, 1, 22050}}) {
    SCOPED_TRACE(std::to_string(part.speed) + " " + std::to_string(part.pitch));
    const std::vector<Match> matches = matchesBySound({tune(part)}, Fingerprinter::Use::kQuery, part.rate);
    ASSERT_EQ(matches.size(), 1);
    EXPECT_EQ(matches[0].reference, (VideoId{0, 0}));
    EXPECT_EQ(matches[0].kind, MatchKind::kExcerpt);
    ASSERT_EQ(matches[0].stretches.size(), 1);
    EXPECT_NEAR(matches[0].stretches[0].speed, part.speed, 0.005);
    expectTimes(matches[0].stretches[0], {0, part.seconds}, {7.3, 7.3 + part.seconds * part.speed});
  }
}

TEST(SoundSearch, FindsSoundUnderLouderNoiseButNoStranger) {
  Samples noisy = whiteNoise(1, 8, 0.5F);
  const Samples music = tune({.seed = 2});
  for (size_t at = 0; at < noisy.size(); ++at) noisy[at] += music[at];
  const std::vector<Match> matches = matchesBySound({noisy});
  ASSERT_EQ(matches.size(), 1);
  EXPECT_EQ(matches[0].reference, (VideoId{0, 1}));
  EXPECT_EQ(matches[0].kind, MatchKind::kDuplicate);
  EXPECT_TRUE(matchesBySound({tune({.seed = 9})}).empty());
}

TEST(SoundSearch, AReplacedMiddleGivesTwoStretches) {
  for (const Fingerprinter::Use use : {Fingerprinter::Use::kQuery, Fingerprinter::Use::kStored}) {
    const std::vector<Match> matches =
        matchesBySound({tune({1, 0, 16}), tune({9, 0, 5}), tune({1, 21, 9})}, use);
    ASSERT_EQ(matches.size(), 1);
    EXPECT_EQ(matches[0].kind, MatchKind::kOverlap);
    ASSERT_EQ(matches[0].stretches.size(), 2);
    expectTimes(matches[0].stretches[0], {0, 16}, {0, 16});
    expectTimes(matches[0].stretches[1], {21, 30}, {21, 30});
  }
}

TEST(SoundSearch, FindsAnyTrackOfAFile) {
  const std::vector<Match> matches = matchesBySound({tune({9, 0, 2.5}), tune({.seed = 4})});
  ASSERT_EQ(matches.size(), 1);
  EXPECT_EQ(matches[0].reference, (VideoId{1, 0}));
  EXPECT_EQ(matches[0].kind, MatchKind::kContains);
  expectTimes(matches[0].stretches[0], {2.5, 10.5}, {0, 8});
}

TEST(SoundVerdict, AHeldChordCountsForLittle) {
  EXPECT_GE(judge(Hearing{.peaks = 400, .strength = 10, .held = 1}).stretch.score, kCopyScore);
  EXPECT_LT(judge(Hearing{.peaks = 400, .strength = 10, .held = 9}).stretch.score, kSimilarScore);
  EXPECT_LT(judge(Hearing{.peaks = 100, .strength = 10, .held = 1}).stretch.score, kSimilarScore);
}

TEST(SoundVerdict, AsksMoreOfAShortOrFittedLineInALargeLibrary) {
  const auto isSame = [](bool fitted, int peaks, double strength, double hours) {
    return judge(Hearing{.fitted = fitted, .peaks = peaks, .strength = strength, .searched_hours = hours})
               .stretch.score >= kCopyScore;
  };
  EXPECT_TRUE(isSame(true, 400, 7.5, 1));
  EXPECT_FALSE(isSame(true, 400, 7.5, 500));
  EXPECT_TRUE(isSame(false, 200, 8.5, 1));
  EXPECT_FALSE(isSame(false, 200, 8.5, 500));
  EXPECT_TRUE(isSame(false, 400, 6.6, 500));
}

TEST(SoundVerdict, DecidesOnlyWherePicturesLeaveDoubtOrStandStill) {
  using Says = SoundRuling::Says;
  const auto isCopyWith = [](double seen, const SoundSigns& sound, Says says, bool still = false) {
    Evidence evidence{.signs = Signs(), .sound = sound};
    evidence.signs.value().still = still;
    const SoundRuling ruling = weighSound(evidence, {.same_scene = 9, .same_footage = seen});
    EXPECT_EQ(ruling.says, says);
    return seen + ruling.log_odds >= 0;
  };
  const SoundSigns same{10, 9, Stretch()};
  const SoundSigns other{10, 0};
  EXPECT_TRUE(isCopyWith(-1, same, Says::kSame));
  const SoundSigns stock_music{10, 9, Stretch(), 20};
  EXPECT_FALSE(isCopyWith(-1, stock_music, Says::kSame));
  EXPECT_TRUE(isCopyWith(1, stock_music, Says::kSame));
  EXPECT_FALSE(isCopyWith(-8, same, Says::kSame));
  EXPECT_FALSE(isCopyWith(1, other, Says::kOther));
  EXPECT_FALSE(isCopyWith(-1, {10, 6, Stretch()}, Says::kOther));  // a series' jingle, and other words
  EXPECT_TRUE(isCopyWith(8, other, Says::kOther));
  EXPECT_FALSE(isCopyWith(8, other, Says::kOther, true));
  EXPECT_TRUE(isCopyWith(1, {1, 0}, Says::kNothing, true));
}

}  // namespace
}  // namespace micc
