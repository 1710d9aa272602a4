#include "libmicc/search/verdict.h"

#include <algorithm>
#include <cmath>

namespace micc {
namespace {

// A step is the change from one sample of a trace to the next. One in which this many blocks change counts in
// full, so that one cut cannot outvote the rest.
constexpr double kFullStep = 4;
// A codec's flicker passes for slight motion now and then, and must not add up over a long still scene.
constexpr double kSlightStep = 2;
constexpr double kSlightStepsCounted = 10;
// One or two steps can agree by the luck of the search for a time map.
constexpr double kDoubtedSteps = 0.5;

// What it takes to be the same moment. Each lies between the copies and the other moments of real footage.
constexpr double kAgreement = 0.38;
constexpr double kStabilisedAgreement = 0.45;  // shifted frames agree more easily: a later part of a pan does
constexpr double kLooseAgreement = 0.12;       // frames half a second apart hardly can
constexpr double kLooseMovingLikeness = 0.3;
constexpr double kIdenticalLook = 0.88;
constexpr double kStillSameness = 0.75;
constexpr double kLoneFrameLikeness = 0.4;
constexpr double kFastInstantLikeness = 0.85;

// Each measure of "the same moment" runs from 0 to 1, and is this where a copy begins.
constexpr double kSceneShare = 0.3;
constexpr double kCopyMoment = (kCopyScore - kSceneShare) / (1 - kSceneShare);

// Support from which features alone make a copy, where pictures are not compared.
constexpr double kCopySupport = 20;

// Means over the samples that are alike. The last two are means over `steps`, which counts those with motion.
struct Totals {
  int count = 0;
  double likeness = 0;
  double sameness = 0;
  double timing_error = 0;
  double steps = 0;
  double agreement = 0;
  double moving_likeness = 0;
};

double ratio(double part, double whole) { return whole > 0 ? part / whole : 0; }

// Takes 0 to 0, `middle` to a half, and everything below 1.
double squash(double value, double middle) { return value / (value + middle); }

// A measure that is kCopyMoment at `threshold`, and 1 from `certain`.
double measure(double value, double threshold, double certain) {
  return value < threshold ? kCopyMoment * ramp(value, 0, threshold)
                           : std::lerp(kCopyMoment, 1, ramp(value, threshold, certain));
}

Totals totalsOf(std::span<const Sample> samples) {
  const double slight_damping = std::min(1.0, kSlightStepsCounted / static_cast<double>(samples.size()));
  Totals totals;
  for (const Sample& sample : samples) {
    if (sample.look != Sample::Look::kAlike) continue;
    ++totals.count;
    totals.likeness += sample.likeness;
    totals.sameness += sample.sameness;
    totals.timing_error += sample.timing_error;
    const Motion& motion = sample.motion;
    const double weight =
        (motion.amount < kSlightStep ? slight_damping : 1) * std::min(1.0, motion.amount / kFullStep);
    totals.steps += weight;
    totals.agreement += weight * motion.agreement();
    totals.moving_likeness += weight * ratio(motion.alike, motion.amount);
  }
  for (double* sum : {&totals.likeness, &totals.sameness, &totals.timing_error})
    *sum = ratio(*sum, totals.count);
  totals.agreement = ratio(totals.agreement, totals.steps + kDoubtedSteps * std::min(1.0, totals.steps));
  totals.moving_likeness = ratio(totals.moving_likeness, totals.steps);
  return totals;
}

double momentByMotion(const Totals& motion, double likeness, bool stabilised) {
  // What a caption hides cannot agree.
  const double agreement = motion.agreement / std::sqrt(std::max(likeness, 0.4));
  const double by_change = measure(
      agreement,
      std::lerp(stabilised ? kStabilisedAgreement : kAgreement, kLooseAgreement, motion.timing_error), 0.8);
  // Loosely timed changes agree a little by chance, so what moves must also look the same.
  const double by_look =
      measure(motion.moving_likeness, kLooseMovingLikeness * motion.timing_error, 2 * kLooseMovingLikeness);
  // Slight changes drown in noise. It is enough if everything, moving or not, looks just the same.
  const double by_identity = measure(std::min(motion.moving_likeness, motion.sameness), kIdenticalLook, 1);
  return std::max(std::min(by_change, by_look), by_identity);
}

struct Moment {
  double same = 0;
  double moving = 0;  // 0 if nothing moves, and 1 if enough does to go by
};

Moment judgeMoment(const Trace& trace, const Totals& inside, bool lone_frame, bool covers_a_video) {
  const double by_stillness = measure(inside.sameness, kStillSameness, 1);
  const Motion& around = trace.around_origin;
  const double around_likeness = ratio(around.alike, around.amount);
  if (lone_frame) {
    const double moving = ramp(around.amount, 1, kFullStep);
    return {std::lerp(by_stillness, measure(around_likeness, kLoneFrameLikeness, 0.9), moving), moving};
  }
  // Where the scene goes on beyond the stretch but moves differently, the stretch must speak for itself.
  const bool self_evident = inside.steps >= 2.5 && inside.agreement >= 0.6;
  const Totals motion = self_evident ? inside : totalsOf(trace.samples);
  const double moving = ramp(motion.steps, 0.1, 0.8);
  const double same =
      std::lerp(by_stillness, momentByMotion(motion, inside.likeness, trace.stabilised), moving);
  // Any two frames of a moving scene can be made to fit, given the freedom of another speed.
  const bool one_good_step = inside.steps >= 1 && std::abs(std::log2(trace.line.slope)) < 0.5;
  if (covers_a_video || inside.count >= 3 || one_good_step) return {same, moving};
  // An instant in common is no stretch, unless fast motion and sparse thumbnails hide the rest.
  const bool fast = inside.timing_error > 0.5 && around.amount >= 5 * kFullStep;
  return {fast ? measure(around_likeness, kFastInstantLikeness, 1) : std::min(same, kCopyMoment / 2), moving};
}

// Pictures, features and shared motion make up for each other: captions spoil the first, and plain footage
// the second. A lone frame has no motion to tell it from one that shares only its logo, so it must look more
// alike.
double judgeScene(const Totals& inside, double support, bool lone_frame) {
  if (lone_frame) return ramp(inside.likeness + 0.2 * ramp(support, 15, 80), 0.45, 0.75);
  const double shared_motion = inside.agreement * std::min(1.0, inside.steps / kFullStep);
  const double backing = std::min(1.0, ramp(support, 10, 45) + ramp(shared_motion, 0.35, 0.7));
  return ramp(inside.likeness + 0.4 * backing, 0.3, 0.75);
}

double scoreWithoutPictures(const Evidence& evidence, const SearchOptions& options) {
  if (!options.runs(Stage::kGeometry)) return squash(evidence.cosine, options.copyCosine());
  // What the pictures do not bear out can still be ranked, below all that they do.
  return (options.runs(Stage::kPictures) ? kSimilarScore : 1) * squash(evidence.support, kCopySupport);
}

}  // namespace

Verdict judge(const Evidence& evidence, const SearchOptions& options) {
  Verdict verdict{.stretch = evidence.stretch, .scene_goes_on = evidence.scene_goes_on};
  if (!evidence.trace) {
    verdict.stretch.score = scoreWithoutPictures(evidence, options);
    return verdict;
  }
  const Totals inside = totalsOf(evidence.trace->stretch());
  const bool lone_frame = evidence.covers_a_video && totalsOf(evidence.trace->samples).count == 1;
  const Moment moment = judgeMoment(*evidence.trace, inside, lone_frame, evidence.covers_a_video);
  const double score = judgeScene(inside, evidence.support, lone_frame) *
                       std::lerp(kSceneShare, 1, options.runs(Stage::kMotion) ? moment.same : 1);
  // Among copies, the less altered come first.
  verdict.stretch.score =
      score < kCopyScore ? score : std::lerp(kCopyScore, score, 0.6 + 0.4 * inside.likeness);
  verdict.stretch.likeness = inside.likeness;
  verdict.still = moment.moving < 0.5;
  return verdict;
}

}  // namespace micc
