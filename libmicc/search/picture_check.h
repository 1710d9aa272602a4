// Compares the pictures of two videos where their features point.
#pragma once

#include "libmicc/search/evidence.h"

namespace micc {

// The least share of the reference that a copy shows. Any edge can be blown up to fill a picture.
constexpr double kSmallestCrop = 0.1;
// A stretch that scores this needs no further attempt.
constexpr double kClearScore = 0.8;

// Lays the videos on each other by `geometry`, from the frames of `anchor`, in one way after another until a
// copy is clear. Each way in which some pictures are alike is added to `attempts`.
void checkPictures(const Geometry& geometry, const FramePair& anchor, const Filmstrip& reference,
                   const Filmstrip& query, const SearchOptions& options, std::vector<Evidence>& attempts);

}  // namespace micc
