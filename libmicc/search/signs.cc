#include "libmicc/search/signs.h"

#include <algorithm>
#include <cmath>

#include "libmicc/io/quantile.h"

namespace micc {

const std::array<SignName, kSignCount> kSignNames = {{
    {"support", "features agree in many places"},
    {"likeness", "much of the picture looks alike"},
    {"area", "the part that can be compared is large"},
    {"shared_change", "the two pictures change in the same way"},
    {"shared_blocks", "many blocks change in the same way"},
    {"same_instant", "what moves is in the same place in both"},
    {"other_instant", "what moves is not in the same place in both"},
    {"conflicts", "from one frame to the next, the two change differently"},
    {"inexact", "blocks that are alike are not quite the same"},
    {"never_alike", "both have detail in the middle that is never alike"},
    {"above_noise", "the middle differs by more than coding noise"},
    {"two_sided", "both have something of their own in the middle"},
    {"unexplained", "no caption or logo on one of them explains a difference"},
    {"overlay", "a caption or logo explains what differs"},
    {"blend", "one shows through the other, at one strength all over"},
    {"carried_change", "all that changes in one of them changes in the other too"},
    {"rough", "even the blocks that are most alike differ"},
    {"lasting_misfit", "far from any caption, some blocks always differ much more than the rest"},
    {"moving_misfit", "what moves differs much more than what is still"},
    {"change_misfit", "where both change, the changes differ by more than coding and timing explain"},
    {"lost_detail", "the video with fewer thumbnails has detail of its own"},
    {"added_detail", "the video with more thumbnails has detail of its own"},
    {"length", "the stretch is long"},
    {"whole", "the stretch is all of one video, or runs from cut to cut"},
    {"one_frame", "one of them is so short that it has only one frame to compare"},
    {"reversed", "one had to be played backwards"},
    {"retimed", "one had to be played at another speed"},
    {"moved", "the picture had to be moved or scaled"},
    {"skewed", "the picture had to be turned or sheared"},
    {"other_view", "each shows something beyond the edge of the other"},
    {"stabilised", "each frame had to be shifted by itself"},
    {"erased", "stickers or captions had to be left out"},
}};

namespace {

// The ramps in this file only sort blocks into soft classes. What a class is worth is fitted: see weights.h.

// Longer traces count as this many samples, so that a slight bias cannot add up over an hour.
constexpr double kSamplesCounted = 10;
// A step in which this many blocks change counts in full, so that one cut cannot outvote the rest.
constexpr double kFullStep = 4;

// 1 if two mean squares are about as large, and 0 if one is over three times the other.
float balance(float one, float other) { return 1 - ramp(std::abs(std::log2(one / other)), 0.7F, 1.7F); }

// The mean square of a difference, as a share of the block's detail.
float relativeError(const BlockSums& look, float error, float faint) {
  return error / (std::max(look.aa, look.bb) + 4 * faint);
}

// The relative error that rounding leaves between two identical pictures.
constexpr float kLeastError = 0.004F;

// What coding and resampling leave of the relative error, going by the better of these blocks.
float errorFloor(std::vector<float>& errors) {
  return (errors.empty() ? 0.1F : quantileOf(errors, 0.3)) + kLeastError;
}

// By how many doublings an error exceeds what is allowed.
float doublingsBeyond(float error, float allowed) { return std::max(0.0F, std::log2(error / allowed)); }

// One block of the grid, over all the samples.
struct BlockHistory {
  Rectangle place;
  float central = 0;  // captions and logos keep to the edges, and the subject to the middle
  float seen = 0;     // at its best it looks alike, so nothing covers it
  // The rest are means.
  float weight = 0;
  float error = 0;  // relative, and beyond what an error of timing accounts for
  BlockSums look = {};
  BlockSums change = {};
};

std::vector<BlockHistory> historiesOf(const Trace& trace, std::span<const Sample* const> samples) {
  Rectangle bounds = {1, 1, 0, 0};
  for (const auto& [left, top, right, bottom] : trace.blocks) {
    bounds = {std::min(bounds.left, left), std::min(bounds.top, top), std::max(bounds.right, right),
              std::max(bounds.bottom, bottom)};
  }
  std::vector<BlockHistory> histories;
  const float share = 1 / static_cast<float>(samples.size());
  for (const Rectangle& place : trace.blocks) {
    const double outward = std::max(
        std::abs(place.left + place.right - bounds.left - bounds.right) / (bounds.right - bounds.left),
        std::abs(place.top + place.bottom - bounds.top - bounds.bottom) / (bounds.bottom - bounds.top));
    BlockHistory history{place, static_cast<float>(1 - ramp(outward, 0.4, 0.7))};
    for (const Sample* sample : samples) {
      const auto& [look, change, frame_change, nearby_change] = sample->appearance.blocks[histories.size()];
      const float faint = sample->appearance.faint;
      history.seen = std::max(history.seen, ramp(look.correlation(), 0.6F, 0.9F));
      history.weight += share * detailWeight(look, faint);
      history.error += share * relativeError(look, std::max(0.0F, look.error() - frame_change / 2), faint);
      history.look.aa += share * (look.aa + faint);
      history.look.bb += share * (look.bb + faint);
      history.look.ab += share * look.ab;
      history.change.ab += share * change.ab;
      history.change.aa += share * change.aa;
      history.change.bb += share * change.bb;
    }
    histories.push_back(history);
  }
  return histories;
}

// What differs all along, and whether something that was laid over one of the videos explains it.
void measureLastingDifferences(std::span<const BlockHistory> blocks, Signs& signs) {
  // A block is covered in the video in which it has more detail, or less motion.
  std::vector<std::array<float, 2>> covered;
  std::vector<float> errors;
  for (const BlockHistory& block : blocks) {
    const float noise = 4 * changeNoise(std::max(block.look.aa, block.look.bb));
    const float more_detail = std::log2(block.look.bb / block.look.aa);
    const float less_motion = std::log2((block.change.aa + noise) / (block.change.bb + noise));
    const auto coveredIn = [&](float side) {
      return ramp(block.error, 0.2F, 0.5F) *
             std::max(ramp(side * more_detail, 0.8F, 1.8F), ramp(side * less_motion, 0.7F, 1.7F));
    };
    covered.push_back({coveredIn(-1), coveredIn(1)});
    if (block.weight > 0.5F) errors.push_back(block.error);
  }
  const float coding_error = (errors.empty() ? 0.1F : quantileOf(errors, 0.4)) + 0.015F;
  const float floor = errorFloor(errors);

  std::array<double, 2> unexplained = {};  // if the first video has the overlays, and if the second has
  std::array<double, 2> misfit = {};  // the same, against the floor, so that in a clean pair a letter counts
  double two_sided = 0;
  double overlay = 0;
  double above_noise = 0;
  for (size_t number = 0; number < blocks.size(); ++number) {
    const BlockHistory& block = blocks[number];
    const float differs = ramp(block.error, 0.12F, 0.45F) * block.central;
    const float one_sided = std::ranges::max(covered[number]);
    overlay += one_sided;
    two_sided += differs * (1 - one_sided);
    above_noise += block.central * ramp(block.error / coding_error, 3, 9);
    const float excess =
        doublingsBeyond(block.error, 3 * floor) * block.weight * std::lerp(0.3F, 1.0F, block.central);
    if (differs == 0 && excess == 0) continue;
    // The blocks along an overlay's edge show some of each video.
    std::array<float, 2> nearby = {};
    for (size_t other = 0; other < blocks.size(); ++other) {
      if (!blocks[other].place.touches(block.place)) continue;
      nearby = {std::max(nearby[0], covered[other][0]), std::max(nearby[1], covered[other][1])};
    }
    for (size_t side = 0; side < 2; ++side) {
      unexplained[side] += differs * (1 - nearby[side]);
      misfit[side] += excess * (1 - nearby[side]);
    }
  }
  // One block is already much.
  constexpr double kTellingBlocks = 0.7;
  signs[Sign::kAboveNoise] = squash(above_noise, kTellingBlocks);
  signs[Sign::kUnexplained] = squash(std::ranges::min(unexplained), kTellingBlocks);
  signs[Sign::kTwoSided] = std::log1p(two_sided);
  signs[Sign::kOverlay] = std::log1p(overlay);
  signs[Sign::kRough] = std::log(floor / kLeastError);
  signs[Sign::kLastingMisfit] = std::log1p(std::ranges::min(misfit));
}

// A blend lowers every correlation, but leaves the slope of one video on the other the same in all blocks,
// for what is still and for what changes. In another moment, the slope is 0 wherever something has moved.
void measureContainment(std::span<const BlockHistory> blocks, float faint, Signs& signs) {
  for (const auto& [inner, outer] :
       {std::pair(&BlockSums::aa, &BlockSums::bb), std::pair(&BlockSums::bb, &BlockSums::aa)}) {
    const auto detailOf = [&, side = inner](const BlockHistory& block) {
      return ramp(block.look.*side / faint, 1.5F, 5);
    };
    std::vector<float> slopes;
    for (const BlockHistory& block : blocks) {
      if (detailOf(block) > 0.5F) slopes.push_back(block.look.ab / block.look.*inner);
    }
    const float usual = std::max(0.1F, slopes.empty() ? 1 : quantileOf(slopes, 0.6));
    double detail = 2;
    double even = 0;
    double diluted = 0;
    double changing = 0;
    double carried = 0;
    for (const BlockHistory& block : blocks) {
      const float weight = detailOf(block);
      const float strength = block.look.ab / block.look.*inner / usual;
      const float shows = ramp(strength, 0.35F, 0.75F);
      detail += weight;
      even += weight * shows * (1 - ramp(strength, 1.4F, 2));
      diluted += weight * shows * (1 - ramp(usual * block.look.ab / block.look.*outer, 0.5F, 0.85F));
      const float changes = changeWeight(block.change.*inner, changeNoise(block.look.*inner));
      if (changes == 0) continue;
      changing += changes;
      carried += changes * std::clamp(block.change.ab / block.change.*inner / usual, -0.5F, 1.2F);
    }
    signs[Sign::kBlend] =
        std::max(signs[Sign::kBlend], ramp(even / detail, 0.5, 0.85) * ramp(diluted / detail, 0.2, 0.6));
    signs[Sign::kCarriedChange] = std::max(signs[Sign::kCarriedChange],
                                           ramp(carried / (changing + 1), 0.3, 0.9) * std::log1p(changing));
  }
}

// How each pair of frames looks, and whether what moves around that instant is in the same place in both.
void measureFrames(std::span<const Sample* const> samples, std::span<const BlockHistory> histories,
                   Signs& signs) {
  double detail = 0.5;
  double inexact = 0;
  double never_alike = 0;
  std::array<double, 2> own_detail = {};
  double moving = 2;
  double same_instant = 0;
  double other_instant = 0;
  for (const Sample* sample : samples) {
    const float faint = sample->appearance.faint;
    for (size_t number = 0; number < histories.size(); ++number) {
      const auto& [look, change, frame_change, nearby_change] = sample->appearance.blocks[number];
      const BlockHistory& history = histories[number];
      const float weight = detailWeight(look, faint);
      if (weight == 0) continue;
      const float alike = blockLikeness(look);
      const float both = balance(look.aa + faint, look.bb + faint);
      const float noise = changeNoise(look.aa);
      const float too_fast = ramp(frame_change / (look.error() + noise), 0.3F, 1.5F);
      detail += weight;
      inexact += weight * history.seen * (1 - ramp(look.correlation(), 0.8F, 0.95F)) * (1 - too_fast);
      never_alike += weight * (1 - history.seen) * history.central * both;
      own_detail[look.bb > look.aa] += weight * (1 - alike) * (1 - both);

      // At the same instant, the two videos differ by less than one of them does from itself a moment later.
      const float moves = changeWeight(nearby_change, noise * sample->motion.noise);
      if (moves == 0) continue;
      const float nearer = std::log2((nearby_change + noise) / (look.error() + noise));
      moving += moves;
      same_instant += moves * alike * ramp(nearer, 0.3F, 2);
      other_instant += moves * ramp(-nearer, -0.3F, 1);
    }
  }
  const auto count = static_cast<double>(samples.size());
  signs[Sign::kInexact] = std::log1p(inexact / count);
  signs[Sign::kNeverAlike] = never_alike / detail;
  signs[Sign::kLostDetail] = std::log1p(own_detail[0] / count);
  signs[Sign::kAddedDetail] = own_detail[1] / detail;
  signs[Sign::kSameInstant] = std::log1p(same_instant / count);
  signs[Sign::kOtherInstant] = other_instant / moving;
}

// How the two change from sample to sample. A background, a logo and a template cancel out of that.
void measureSteps(std::span<const Sample* const> samples, std::span<const BlockHistory> histories,
                  Signs& signs) {
  const double counted = std::min(1.0, kSamplesCounted / static_cast<double>(samples.size()));
  double shared_change = 0;
  double shared_blocks = 0;
  double steps = 0;
  double clear_steps = 0;
  double conflicts = 0;
  for (const Sample* sample : samples) {
    // Each block's change is scaled to at most 1, so that a few sharp edges do not decide.
    BlockSums all;
    BlockSums uncovered;
    for (size_t number = 0; number < histories.size(); ++number) {
      const BlockSums& change = sample->appearance.blocks[number].change;
      const float noise = changeNoise(sample->appearance.blocks[number].look.aa);
      const float scale = 1 / (4 * noise + std::max(change.aa, change.bb));
      all.add(change, scale);
      uncovered.add(change, scale * histories[number].seen);
      shared_blocks +=
          changeWeight(std::min(change.aa, change.bb), noise * sample->motion.noise) * change.correlation();
    }
    // Fisher's z, which gives a nearly perfect correlation its due.
    shared_change +=
        squash(std::sqrt(all.aa * all.bb), 1) * std::atanh(std::clamp(uncovered.correlation(), -0.5F, 0.97F));
    const double step = std::min(1.0, sample->motion.amount / kFullStep);
    steps += step;
    // A codec's flicker passes for slight motion now and then.
    clear_steps += step < 0.5 ? counted * step : step;
    conflicts += step * (1 - ramp(sample->motion.agreement(), 0.1, 0.35));
  }
  signs[Sign::kSharedChange] = std::log1p(std::max(0.0, counted * shared_change));
  signs[Sign::kSharedBlocks] = std::log1p(std::max(0.0, counted * shared_blocks));
  signs[Sign::kConflicts] = conflicts / (steps + 0.5 / counted);
  signs.still = clear_steps < 0.5;
}

// In a copy, what moves is as alike as what is still, but for a part of the change from one frame to the
// next. Something that only takes much the same way again is not.
void measureMovingMisfit(std::span<const Sample* const> samples, std::span<const BlockHistory> histories,
                         Signs& signs) {
  double moving = 1;
  double changing = 1;
  std::vector<float> errors;
  for (const Sample* sample : samples) {
    const float faint = sample->appearance.faint;
    errors.clear();
    for (const BlockPair& block : sample->appearance.blocks) {
      if (detailWeight(block.look, faint) > 0.5F)
        errors.push_back(relativeError(block.look, block.look.error(), faint));
    }
    if (errors.empty()) continue;
    const float floor = errorFloor(errors);
    for (size_t number = 0; number < histories.size(); ++number) {
      const auto& [look, change, frame_change, nearby_change] = sample->appearance.blocks[number];
      const float usual = floor / relativeError(look, 1, faint);
      const float noise = changeNoise(look.aa) * sample->motion.noise;
      const float moves = histories[number].seen * changeWeight(nearby_change, noise);
      const float both_change = histories[number].seen * changeWeight(std::min(change.aa, change.bb), noise);
      moving += moves;
      changing += both_change;
      signs[Sign::kMovingMisfit] += moves * doublingsBeyond(look.error(), 2 * usual + frame_change / 4);
      signs[Sign::kChangeMisfit] += both_change * doublingsBeyond(change.error(), 4 * usual + frame_change);
    }
  }
  signs[Sign::kMovingMisfit] /= moving;
  signs[Sign::kChangeMisfit] /= changing;
}

// With enough freedom, any two moments of a scene can be made to fit.
void measureFreedom(const Trace& trace, const Stretch& stretch, Signs& signs) {
  const Homography transform{stretch.transform};
  const auto [xx, xy, yx, yy] = transform.jacobian({0.5, 0.5});
  // Quarter turns are exact.
  const double skew = std::min(std::abs(xy) + std::abs(yx), std::abs(xx) + std::abs(yy)) /
                      std::sqrt(std::abs(xx * yy - xy * yx));
  const double inside = std::max(shareInside({}, transform), shareInside({}, transform.inverse()));
  signs[Sign::kReversed] = trace.line.slope < 0;
  signs[Sign::kRetimed] = ramp(std::abs(std::log(std::abs(trace.line.slope))), 0.02, 0.08);
  signs[Sign::kMoved] = ramp(transform.distanceTo(Homography::mirroring(xx * yy < xy * yx)), 0.003, 0.02);
  signs[Sign::kSkewed] = ramp(skew, 0.004, 0.04);
  signs[Sign::kOtherView] = ramp(1 - inside, 0, 0.15);
  signs[Sign::kStabilised] = trace.stabilised;
}

std::vector<const Sample*> alikeAmong(std::span<const Sample> samples) {
  std::vector<const Sample*> alike;
  for (const Sample& sample : samples) {
    if (sample.look == Sample::Look::kAlike) alike.push_back(&sample);
  }
  return alike;
}

}  // namespace

Signs measureSigns(const Trace& trace, const Circumstances& circumstances) {
  // A whole thumbnail has about this many blocks.
  constexpr double kMostBlocks = 66;
  // Seconds. Two cameras can agree for about a second, but a copy seldom begins and ends within a shot.
  constexpr double kShortestAtCut = 0.62;
  constexpr double kShortestInShot = 1.55;
  Signs signs;
  // Where the scene goes on beyond the stretch but differs, that counts too.
  const std::vector<const Sample*> samples = alikeAmong(trace.samples);
  const std::vector<BlockHistory> histories = historiesOf(trace, samples);
  measureLastingDifferences(histories, signs);
  float faint = 0;
  for (const Sample* sample : samples) faint += sample->appearance.faint / static_cast<float>(samples.size());
  measureContainment(histories, faint, signs);
  measureFrames(samples, histories, signs);
  measureSteps(samples, histories, signs);
  measureMovingMisfit(samples, histories, signs);
  measureFreedom(trace, circumstances.stretch, signs);

  const std::vector<const Sample*> inside = alikeAmong(trace.stretch());
  for (const Sample* sample : inside)
    signs[Sign::kLikeness] += sample->appearance.likeness / static_cast<double>(inside.size());
  signs[Sign::kSupport] = ramp(circumstances.support, 10, 60);
  signs[Sign::kArea] = std::sqrt(std::min(1.0, static_cast<double>(trace.blocks.size()) / kMostBlocks));
  signs[Sign::kLength] = std::log1p(std::min(circumstances.stretch.query.length(), kSamplesCounted));
  // Unrelated footage flickers and has cuts too.
  const double whole =
      circumstances.whole_video ? 1 : (circumstances.cuts == 2) * ramp(signs[Sign::kLikeness], 0.6, 0.85);
  signs[Sign::kWhole] = whole;
  signs[Sign::kErased] = circumstances.erased;
  // A longer stretch has to show more than one frame in common, however few thumbnails were stored of it.
  constexpr double kLongestOneFrame = 1;
  signs[Sign::kOneFrame] =
      whole * (trace.samples.size() == 1 && circumstances.stretch.query.length() <= kLongestOneFrame);
  const auto isUnseen = [](const Sample& sample) {
    return sample.look == Sample::Look::kBlurred && sample.timing_error > 0;
  };
  signs.has_blind_spot =
      std::ranges::adjacent_find(trace.stretch(), [&](const Sample& one, const Sample& next) {
        return isUnseen(one) && isUnseen(next);
      }) != trace.stretch().end();
  const double least_seconds = circumstances.cuts > 0 ? kShortestAtCut : kShortestInShot;
  signs.mere_instant =
      whole < 0.5 && (inside.size() == 1 || circumstances.stretch.query.length() < least_seconds);
  return signs;
}

}  // namespace micc
