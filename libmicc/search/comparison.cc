#include "libmicc/search/comparison.h"

#include <algorithm>
#include <cmath>

#include "libmicc/io/quantile.h"

namespace micc {
namespace {

// A block has detail if its mean square is well above the sum of these: what rounding leaves, and a share
// of the whole picture's.
constexpr float kRoundingNoise = 0.15F;
constexpr float kFaintShare = 0.04F;

Detail difference(const Detail& after, const Detail& before, float gain) {
  Detail change(after.size());
#pragma omp simd
  for (size_t index = 0; index < change.size(); ++index)
    change[index] = (after[index] - before[index]) * gain;
  return change;
}

}  // namespace

Appearance compareAppearance(const Grid& grid, const Detail& reference, const Detail& query,
                             const std::vector<bool>& blocks_outside) {
  Appearance result;
  std::vector<float> gains;
  float mean = 0;
  for (const BlockSums& sums : grid.blockSums(reference, query)) {
    const bool outside = blocks_outside[result.blocks.size()];
    result.blocks.push_back({outside ? BlockSums() : sums});
    if (!outside && blockLikeness(sums) > 0.5F) gains.push_back(sums.bb / sums.aa);
    mean += sums.aa / static_cast<float>(blocks_outside.size());
  }
  const float squared_gain = gains.empty() ? 1 : quantileOf(gains, 0.5);
  result.gain = std::sqrt(squared_gain);

  result.faint = kRoundingNoise / std::min(1.0F, squared_gain) + kFaintShare * mean;
  // A picture with detail in a block or two, and nothing else, is weak evidence however well they agree.
  constexpr double kDoubt = 0.5;
  double total = kDoubt;
  for (BlockPair& block : result.blocks) {
    BlockSums& sums = block.look;
    sums = {sums.aa, sums.bb / squared_gain, sums.ab / result.gain};
    const float weight = detailWeight(sums, result.faint);
    total += weight;
    result.likeness += weight * blockLikeness(sums);
  }
  result.featureless = total < 4 * kDoubt;
  result.likeness /= total;
  return result;
}

std::vector<float> blockChanges(const Grid& grid, const Detail& before, const Detail& after, float gain) {
  const Detail change = difference(after, before, 1 / gain);
  std::vector<float> changes;
  for (const BlockSums& sums : grid.blockSums(change, change)) changes.push_back(sums.aa);
  return changes;
}

Motion compareMotion(const Grid& grid, const DetailPair& before, const DetailPair& after,
                     float timing_error) {
  const float gain = (before.appearance.gain + after.appearance.gain) / 2;
  std::vector<BlockSums> changes = grid.blockSums(difference(after.reference, before.reference, 1),
                                                  difference(after.query, before.query, 1 / gain));
  std::vector<float> noises;
  std::vector<float> query_excesses;
  for (size_t block = 0; block < changes.size(); ++block) {
    const float earlier = before.appearance.blocks[block].look.aa;
    const float later = after.appearance.blocks[block].look.aa;
    const bool outside = earlier == 0 && later > 0 && before.appearance.blocks[block].look.bb == 0;
    if (outside || later + after.appearance.blocks[block].look.bb == 0) changes[block] = {};
    after.appearance.blocks[block].change = changes[block];
    noises.push_back(changeNoise((earlier + later) / 2));
    if (changes[block].aa < noises[block]) query_excesses.push_back(changes[block].bb / noises[block]);
  }
  // A noisy copy flickers everywhere, which shows where the reference is still.
  Motion motion{.noise = query_excesses.empty() ? 1 : std::max(1.0F, 2 * quantileOf(query_excesses, 0.5))};
  double changing = 1;
  for (size_t block = 0; block < changes.size(); ++block) {
    const BlockSums& change = changes[block];
    // What looks alike neither before nor after may lie under a sticker, and says little.
    constexpr float kHiddenWeight = 0.2F;
    const float seen = std::max({kHiddenWeight, blockLikeness(before.appearance.blocks[block].look),
                                 blockLikeness(after.appearance.blocks[block].look)});
    const float weight = seen * changeWeight(std::max(change.aa, change.bb), motion.noise * noises[block]);
    motion.amount += weight;
    if (const float own = seen * changeWeight(change.aa, noises[block]); own > 0) {
      changing += own;
      motion.carried += own * std::clamp(change.ab / change.aa, -1.0F, 1.0F);
    }
    // What moves fast has moved on even between two frames of the query.
    const float frame_change =
        (before.appearance.blocks[block].frame_change + after.appearance.blocks[block].frame_change) /
        (2 * change.bb + noises[block]);
    const float slack = std::max(timing_error, ramp(frame_change, 0.1F, 1));
    motion.shared +=
        weight * ramp(change.correlation(), std::lerp(0.7F, 0.2F, slack), std::lerp(0.95F, 0.7F, slack));
  }
  motion.carried /= changing;
  return motion;
}

float timingErrorOf(double spacing) {
  return ramp(std::sqrt(static_cast<float>(spacing)), std::sqrt(1.0F / 7), 1);
}

}  // namespace micc
