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

struct Appearance {
  // Share of the blocks with detail that look the same, 0 to 1.
  double likeness = 0;
  // The same by a strict measure, which tells one line of text from another.
  double sameness = 0;
  // Neither picture has enough detail to judge, as in the depth of a fade.
  bool featureless = false;
  // The query's contrast over the reference's.
  float gain = 1;
  std::vector<BlockSums> blocks;
};

// Neither detail may be empty.
Appearance compareAppearance(const Grid& grid, const Detail& reference, const Detail& query);

// For each block, the mean square of the change between two pictures.
std::vector<float> blockChanges(const Grid& grid, const Detail& before, const Detail& after, float gain);

struct Motion {
  // About the number of blocks in which either video changed.
  double amount = 0;
  // How many of those changed in the same way.
  double shared = 0;
  // How many of them look the same afterwards.
  double alike = 0;

  double agreement() const { return amount > 0 ? shared / amount : 0; }
};

// A frame of the reference and the query's frame for the same instant.
struct DetailPair {
  const Detail& reference;
  const Detail& query;
  const Appearance& appearance;
  // For each block, the mean square of the change from the query's frame to the one next to it.
  const std::vector<float>& frame_change;
};

// How far from the same instant two compared frames may be, if the query's thumbnails are `spacing` seconds
// apart: 0 for a frame or two, and 1 for half a second. A greater error makes the comparisons more tolerant.
float timingErrorOf(double spacing);

// How the two videos changed from one pair of frames to another. A background, a logo and a template all
// cancel out; what is left is the same only at the same moment.
Motion compareMotion(const Grid& grid, const DetailPair& before, const DetailPair& after, float timing_error);

// For a reference with only one frame to offer: the blocks that change from the query's frame to `neighbour`,
// and how many of them look the same in the pair. Motion::shared is 0.
Motion motionAround(const Grid& grid, const DetailPair& pair, const Detail& neighbour, float timing_error);

}  // namespace micc
