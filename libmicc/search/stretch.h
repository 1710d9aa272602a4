// Describing a trace to the user: where exactly it begins and ends, and what was done to the copy.
#pragma once

#include "libmicc/search/trace.h"

namespace micc {

struct DescribedStretch {
  Stretch stretch;  // its times and its transform
  int cuts = 0;     // how many of its two ends lie at a cut in the query
};

// The trace's stretch must not be empty.
DescribedStretch describeStretch(AlignedVideos& videos, const Trace& trace);

// Whether either video shows the same scene just before or after the stretch.
bool sceneGoesOn(AlignedVideos& videos, const Stretch& stretch);

// The edits that `transform` amounts to, for pictures whose content is inside the given parts.
Edits editsOf(const Homography& transform, double reference_aspect, double query_aspect,
              const Rectangle& reference, const Rectangle& query);

}  // namespace micc
