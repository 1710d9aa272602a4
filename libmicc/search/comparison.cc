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

// Coding and resampling change a still block by about this much: a constant, and a share of its detail.
constexpr float kChangeNoise = 0.25F;
constexpr float kChangeNoiseShare = 0.015F;
// A change counts from the first of these multiples of the noise, and in full from the second.
constexpr float kSlightChange = 2;
constexpr float kClearChange = 10;

float blockLikeness(const BlockSums& sums) { return ramp(sums.correlation(), 0.45F, 0.85F); }
float blockSameness(const BlockSums& sums) { return ramp(sums.correlation(), 0.8F, 0.95F); }

float tolerantLikeness(const BlockSums& sums, float timing_error) {
  return std::lerp(blockSameness(sums), blockLikeness(sums), timing_error);
}

float changeNoise(float detail) { return kChangeNoise + kChangeNoiseShare * detail; }

Detail difference(const Detail& after, const Detail& before, float gain) {
  Detail change(after.size());
#pragma omp simd
  for (size_t index = 0; index < change.size(); ++index)
    change[index] = (after[index] - before[index]) * gain;
  return change;
}

}  // namespace

Appearance compareAppearance(const Grid& grid, const Detail& reference, const Detail& query) {
  Appearance result{.blocks = grid.blockSums(reference, query)};
  std::vector<float> gains;
  float mean = 0;
  for (const BlockSums& sums : result.blocks) {
    if (blockLikeness(sums) > 0.5F) gains.push_back(sums.bb / sums.aa);
    mean += sums.aa / static_cast<float>(result.blocks.size());
  }
  const float squared_gain = gains.empty() ? 1 : quantileOf(gains, 0.5);
  result.gain = std::sqrt(squared_gain);

  const float faint = kRoundingNoise / std::min(1.0F, squared_gain) + kFaintShare * mean;
  // A picture with detail in a block or two, and nothing else, is weak evidence however well they agree.
  constexpr double kDoubt = 0.5;
  double total = kDoubt;
  for (const BlockSums& sums : result.blocks) {
    const float detail = std::max(sums.aa, sums.bb / squared_gain);
    const float weight = detail * detail / (detail * detail + faint * faint);
    total += weight;
    result.likeness += weight * blockLikeness(sums);
    result.sameness += weight * blockSameness(sums);
  }
  result.featureless = total < 4 * kDoubt;
  result.likeness /= total;
  result.sameness /= total;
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
  const std::vector<BlockSums> changes = grid.blockSums(difference(after.reference, before.reference, 1),
                                                        difference(after.query, before.query, 1 / gain));
  std::vector<float> noises;
  std::vector<float> query_excesses;
  for (size_t block = 0; block < changes.size(); ++block) {
    const float detail = (before.appearance.blocks[block].aa + after.appearance.blocks[block].aa) / 2;
    noises.push_back(changeNoise(detail));
    if (changes[block].aa < noises[block]) query_excesses.push_back(changes[block].bb / noises[block]);
  }
  // A noisy copy flickers everywhere, which shows where the reference is still.
  const float query_noise = query_excesses.empty() ? 1 : std::max(1.0F, 2 * quantileOf(query_excesses, 0.5));

  Motion motion;
  for (size_t block = 0; block < changes.size(); ++block) {
    const BlockSums& change = changes[block];
    const float weight =
        ramp(std::max(change.aa, change.bb) / (query_noise * noises[block]), kSlightChange, kClearChange);
    motion.amount += weight;
    // What moves fast has moved on even between two frames of the query.
    const float frame_change =
        (before.frame_change[block] + after.frame_change[block]) / (2 * change.bb + noises[block]);
    const float slack = std::max(timing_error, ramp(frame_change, 0.1F, 1));
    motion.shared +=
        weight * ramp(change.correlation(), std::lerp(0.7F, 0.2F, slack), std::lerp(0.95F, 0.7F, slack));
    motion.alike += weight * tolerantLikeness(after.appearance.blocks[block], timing_error);
  }
  return motion;
}

Motion motionAround(const Grid& grid, const DetailPair& pair, const Detail& neighbour, float timing_error) {
  const std::vector<float> changes = blockChanges(grid, pair.query, neighbour, pair.appearance.gain);
  Motion motion;
  for (size_t block = 0; block < changes.size(); ++block) {
    const BlockSums& sums = pair.appearance.blocks[block];
    const float weight = ramp(changes[block] / changeNoise(sums.aa), kSlightChange, kClearChange);
    motion.amount += weight;
    motion.alike += weight * tolerantLikeness(sums, timing_error);
  }
  return motion;
}

float timingErrorOf(double spacing) {
  return ramp(std::sqrt(static_cast<float>(spacing)), std::sqrt(1.0F / 7), 1);
}

}  // namespace micc
