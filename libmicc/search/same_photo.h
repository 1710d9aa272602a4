// Whether two still images show the same moment.
//
// In video, movement over time tells a copy from a later moment of one scene. Stills have only their pixels.
// So they are laid on each other to a fraction of a pixel, and nothing may differ but the tone, the sharpness
// and a coder's noise. What is left cannot be told from something that has moved, so a caption counts too.
#pragma once

#include <optional>

#include "libmicc/search/match.h"
#include "libmicc/video/image.h"

namespace micc {

// Pixels of the pictures that are compared.
constexpr int kPhotoLookArea = 400 * 300;

// `guess` roughly takes the reference to the query, both as the unit square. If one picture is all of the
// other, or a part of it, gives the exact transform and the edits.
std::optional<Stretch> findSamePhoto(const Image& query, const Image& reference, const Homography& guess);

}  // namespace micc
