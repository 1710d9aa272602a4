// Weighing evidence into one score. With rows.h, this is the third part of a search.
#pragma once

#include "libmicc/search/evidence.h"

namespace micc {

// From here up to kCopyScore, a stretch shows the same scene but not the same footage.
constexpr double kSimilarScore = 0.25;

struct Verdict {
  Stretch stretch;             // the evidence's, with its score and likeness
  bool still = false;          // nothing moves, so the stretch would fit anywhere else in the scene as well
  bool scene_goes_on = false;  // the evidence's
};

// A pure function: it reads nothing but its arguments.
Verdict judge(const Evidence& evidence, const SearchOptions& options = {});

}  // namespace micc
