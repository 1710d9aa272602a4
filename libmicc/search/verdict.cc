#include "libmicc/search/verdict.h"

#include <algorithm>
#include <cmath>

#include "libmicc/search/weights.h"

namespace micc {
namespace {

// Scores would all round to 1 if they were plain probabilities. With this, 0.75 stands for odds of 27 to 1.
constexpr double kLogOddsPerScoreStep = 3;
// Sparse thumbnails move the log odds of few pairs by more than this. A false copy matters more than a missed
// one, and there are far more near misses than copies.
constexpr double kLeastDoubtfulLogOdds = -3;
constexpr double kMostDoubtfulLogOdds = 5;

// Support from which features alone make a copy, where pictures are not compared.
constexpr double kCopySupport = 20;
// Support that is more than chance or a logo gives: for a small inset, which has few features stored, and in
// the middle of any other picture.
constexpr double kTellingInsetSupport = 8;
constexpr double kTellingMiddleSupport = 12;

Verdict judgeFeatures(const Evidence& evidence, const SearchOptions& options) {
  Verdict verdict{.stretch = evidence.stretch};
  // What the pictures do not bear out can still be ranked, below all that they do.
  verdict.stretch.score = !options.runs(Stage::kGeometry) ? squash(evidence.cosine, options.copyCosine())
                          : options.runs(Stage::kPictures)
                              ? kSimilarScore * squash(evidence.support, kCopySupport)
                              : squash(evidence.support, kCopySupport);
  const double area = evidence.stretch.area();
  verdict.doubtful = isSmallInset(area) ? evidence.support >= kTellingInsetSupport
                                        : evidence.middle_support >= kTellingMiddleSupport;
  return verdict;
}

// A still picture fits at any moment, so only the sound can say where and how long the copy is.
void followSound(Stretch& stretch, const SoundSigns& signs) {
  constexpr double kNearlyAllHeard = 0.8;
  constexpr double kSameMoment = 0.1;
  if (!signs.shared) return;
  const Stretch& sound = *signs.shared;
  const Span part = {std::max(stretch.query.start, sound.query.start),
                     std::min(stretch.query.end, sound.query.end)};
  const double error = std::abs(sound.referenceTime(part.start) - stretch.referenceTime(part.start));
  if (error <= kSameMoment && signs.in_step >= kNearlyAllHeard * signs.heard) return;
  stretch.query = part;
  stretch.reference = {sound.referenceTime(part.start), sound.referenceTime(part.end)};
  stretch.speed = sound.speed;
  stretch.edits.reversed = false;
}

}  // namespace

SoundRuling weighSound(const Evidence& evidence, const Weighing& pictures) {
  using Says = SoundRuling::Says;
  // Less of the same sound may go unnoticed, if it is noisy.
  constexpr double kLeastHeardSeconds = 3;
  // A dub keeps the music and the effects between its words, and the clips of a series share their jingles.
  constexpr double kSameSoundShare = 0.7;
  if (!evidence.sound || !evidence.signs) return {};
  const SoundSigns& sound = *evidence.sound;
  const bool still = evidence.signs->still;
  const bool same = still ? sound.shared.has_value() : sound.in_step > kSameSoundShare * sound.heard;
  if (!same && sound.heard < kLeastHeardSeconds) return {};
  const double seen = pictures.same_footage;
  // The videos of one series or template often share their music too.
  constexpr int kMostHolders = 3;
  if (same && sound.holders > kMostHolders) return {Says::kSame, 0};
  // Even sound that only these two have may be a series' jingle, so it does not outweigh all doubt.
  constexpr double kSameSoundLogOdds = 2;
  if (same)
    return {Says::kSame, seen > kLeastDoubtfulLogOdds && seen < kMostDoubtfulLogOdds ? kSameSoundLogOdds : 0};
  // However alike two still pictures are, they do not show that it is the same lecture.
  if (still) return {Says::kOther, -std::max(0.0, seen) - kMostDoubtfulLogOdds};
  return {Says::kOther, seen < kMostDoubtfulLogOdds ? -kMostDoubtfulLogOdds : 0};
}

Weighing weigh(const Signs& signs) {
  const auto term = [&](size_t row, size_t column) {
    return kWeights[row][column] * (row < kSignCount ? signs.values[row] : 1);
  };
  std::array<double, 1 + kWays> sums = {};
  for (size_t column = 0; column < sums.size(); ++column) {
    for (size_t row = 0; row <= kSignCount; ++row) sums[column] += term(row, column);
  }
  const size_t best_way = std::max_element(sums.begin() + 1, sums.end()) - sums.begin();
  double odds = 0;
  for (size_t way = 1; way <= kWays; ++way) odds += std::exp(sums[way] - sums[best_way]);
  Weighing weighing{sums[0], sums[best_way] + std::log(odds)};
  if (signs.mere_instant) weighing.same_footage = std::min(weighing.same_footage, -1.0);
  const size_t deciding = weighing.same_scene < 0 ? 0 : best_way;
  for (size_t row = 0; row <= kSignCount; ++row) weighing.terms[row] = term(row, deciding);
  return weighing;
}

Verdict judge(const Evidence& evidence, const SearchOptions& options) {
  if (!evidence.signs) return judgeFeatures(evidence, options);
  Weighing weighing = weigh(*evidence.signs);
  const SoundRuling sound = weighSound(evidence, weighing);
  weighing.same_footage += sound.log_odds;
  const double log_odds = options.runs(Stage::kMotion) ? std::min(weighing.same_scene, weighing.same_footage)
                                                       : weighing.same_scene;
  const double score = 1 / (1 + std::exp(-log_odds / kLogOddsPerScoreStep));
  // Many unrelated pictures are a little alike, but then few features agree.
  const bool plausible = weighing.same_scene >= 0 || evidence.support >= kCopySupport;
  Verdict verdict{evidence.stretch, evidence.signs->still, evidence.scene_goes_on,
                  plausible && log_odds > kLeastDoubtfulLogOdds && log_odds < kMostDoubtfulLogOdds};
  verdict.doubtful |= log_odds >= 0 && evidence.signs->has_blind_spot;
  // Scores below that of a copy are shared out between similar and unrelated footage.
  verdict.stretch.score = log_odds >= 0 ? score : score / 2 + (weighing.same_scene >= 0 ? kSimilarScore : 0);
  verdict.stretch.likeness = (*evidence.signs)[Sign::kLikeness];
  verdict.stretch.edits.other_sound = sound.says == SoundRuling::Says::kOther;
  if (sound.says == SoundRuling::Says::kSame) verdict.stretch.by = Basis::kBoth;
  if (sound.says == SoundRuling::Says::kSame && verdict.still)
    followSound(verdict.stretch, evidence.sound.value());
  return verdict;
}

double weigh(const Hearing& hearing) {
  // In much noise held notes are most of what is left, so they keep some weight.
  constexpr double kHeldDiscount = 0.7;
  // Two pieces often share a chord or a bar, so what is shorter than six seconds has to be that much clearer.
  constexpr double kLeastPeaks = 6 * kPeaksPerSlice;
  // What the freedom of speed and pitch adds to chance.
  constexpr double kFittedStrength = 0.5;
  // A large library gives chance more tries, and only a short or a fitted line has been seen to gain by them.
  constexpr double kStrengthPerLogHours = 0.2;
  const double tries = hearing.fitted || hearing.peaks < kLeastPeaks
                           ? kStrengthPerLogHours * std::log(std::max(1.0, hearing.searched_hours))
                           : 0;
  const double own = hearing.strength - kHeldDiscount * std::max(0.0, hearing.held);
  return std::max(0.0, own * std::sqrt(std::min(1.0, hearing.peaks / kLeastPeaks)) -
                           (hearing.fitted ? kFittedStrength : 0) - tries);
}

Verdict judge(const Hearing& hearing) {
  // The height of the peaks in a clean copy of clear music.
  constexpr double kCleanHeight = 5;
  const double score = squash(weigh(hearing), kSameSoundWeight);
  Verdict verdict{hearing.stretch};
  verdict.stretch.score = score >= kCopyScore ? score : score * kSimilarScore / kCopyScore;
  verdict.stretch.likeness = std::min(1.0, hearing.height / kCleanHeight);
  return verdict;
}

const Evidence& bestOf(std::span<const Evidence> attempts, const SearchOptions& options) {
  return *std::ranges::max_element(attempts, {},
                                   [&](const Evidence& one) { return judge(one, options).stretch.score; });
}

}  // namespace micc
