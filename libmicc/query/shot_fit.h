// Placing a short shot in its source. The search fits a speed too, which a second of slow footage cannot
// settle. So every offset nearby is tried at the plain speed.
#pragma once

#include <optional>

#include "libmicc/search/filmstrip.h"

namespace micc {

struct ShotFit {
  Stretch stretch;    // all of the shot
  float correlation;  // of the thumbnails, on average
};

// `shot` is a video of its own, and `found` a stretch of it. nullopt if no offset does as well as `found`.
std::optional<ShotFit> fitAtPlainSpeed(const Filmstrip& reference, const Filmstrip& shot,
                                       const Stretch& found);

}  // namespace micc
