// One spatial transform for a seed. A copy keeps its place on the screen, so the features of all the
// seed's keyframes are pooled.
#pragma once

#include "libmicc/search/candidates.h"
#include "libmicc/search/homography.h"

namespace micc {

// Features must agree in about this many places before pictures are compared.
constexpr double kLeastSupport = 10;

struct Geometry {
  Homography transform;  // from the reference's picture to the query's, both as the unit square
  // Grows with the number of different places whose features agree, so a logo counts once, not once a frame.
  double support = 0;
  uint32_t anchor = 0;        // the number of the frame pair with the most agreement
  double middle_support = 0;  // away from the edges of the reference, where logos and banners are
};

// The aspects are widths over heights.
Geometry fitGeometry(const Candidate& candidate, const Seed& seed, double query_aspect,
                     double reference_aspect);

// For a copy that fills the picture as its original does, when features are too few to say so. It keeps
// the support of `fitted` if that differs from it only as a pan would.
Geometry wholePictureGeometry(const Candidate& candidate, const Seed& seed, const Geometry& fitted);

}  // namespace micc
