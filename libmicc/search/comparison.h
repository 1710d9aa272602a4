// Comparing aligned pictures block by block: how alike they look, and whether they change in the same way.
#pragma once

#include <algorithm>
#include <vector>

#include "libmicc/search/grid.h"

namespace micc {

// A soft threshold: 0 up to `low`, 1 from `high`, and straight between.
template <typename Real>
Real ramp(Real value, std::type_identity_t<Real> low, std::type_identity_t<Real> high) {
  return std::clamp<Real>((value - low) / (high - low), 0, 1);
}

// Takes 0 to 0, `middle` to a half, and everything below 1.
inline double squash(double value, double middle) { return value / (value + middle); }

// 0 to 1: whether a block looks alike in both pictures.
inline float blockLikeness(const BlockSums& sums) { return ramp(sums.correlation(), 0.45F, 0.85F); }

// 0 to 1: whether either picture has detail in a block, which takes a mean square well above `faint`.
inline float detailWeight(const BlockSums& sums, float faint) {
  const float detail = std::max(sums.aa, sums.bb);
  return detail * detail / (detail * detail + faint * faint);
}

// The mean square by which coding and resampling change a still block with this much detail.
inline float changeNoise(float detail) { return 0.25F + 0.015F * detail; }

// 0 to 1: whether a change is more than noise.
inline float changeWeight(float change, float noise) { return ramp(change / noise, 2, 10); }

// One block of a frame of the reference (a) and of the query's frame for the same instant (b), whose contrast
// has been made the same. All is 0 if a zoom has taken the block out of the query.
struct BlockPair {
  BlockSums look;
  BlockSums change = {};  // of the changes since the pair of frames before
  // Mean squares of the change from the query's frame to the one next to it, and to one about half a second
  // away.
  float frame_change = 0;
  float nearby_change = 0;
};

struct Appearance {
  // Share of the blocks with detail that look the same, 0 to 1.
  double likeness = 0;
  // Neither picture has enough detail to judge, as in the depth of a fade.
  bool featureless = false;
  // The query's contrast over the reference's.
  float gain = 1;
  float faint = 1;  // see detailWeight()
  std::vector<BlockPair> blocks;
};

// Neither detail may be empty. The blocks get their `look`.
Appearance compareAppearance(const Grid& grid, const Detail& reference, const Detail& query,
                             const std::vector<bool>& blocks_outside);

// For each block, the mean square of the change between two pictures.
std::vector<float> blockChanges(const Grid& grid, const Detail& before, const Detail& after, float gain);

struct Motion {
  // About the number of blocks in which either video changed.
  double amount = 0;
  // How many of those changed in the same way.
  double shared = 0;
  // The share of the reference's changes that the query has too, whatever else it has.
  double carried = 0;
  // How much more the query flickers than changeNoise() allows for.
  float noise = 1;

  double agreement() const { return amount > 0 ? shared / amount : 0; }
};

// A frame of the reference and the query's frame for the same instant.
struct DetailPair {
  const Detail& reference;
  const Detail& query;
  Appearance& appearance;
};

// How far from the same instant two compared frames may be, if the query's thumbnails are `spacing` seconds
// apart: 0 for a frame or two, and 1 for half a second. A greater error makes the comparisons more tolerant.
float timingErrorOf(double spacing);

// How the two videos changed from one pair of frames to another. A background, a logo and a template all
// cancel out; what is left is the same only at the same moment. The blocks of `after` get their `change`.
Motion compareMotion(const Grid& grid, const DetailPair& before, const DetailPair& after, float timing_error);

}  // namespace micc
