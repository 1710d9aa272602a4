// The second part of a search: all that the features and the pictures show about one seed of a candidate.
#pragma once

#include <optional>

#include "libmicc/search/geometry.h"
#include "libmicc/search/hearing.h"
#include "libmicc/search/signs.h"

namespace micc {

// Measurements only: judge() says what they amount to.
struct Evidence {
  Stretch stretch = {};  // where the footage lies in both videos; it has no score or likeness yet
  double cosine = 0;     // if the search ends with Hough voting: the mean score of the seed's frame pairs
  double support = 0;    // see Geometry
  // The rest is there only if the pictures were compared and some were alike.
  std::optional<Signs> signs = {};
  bool scene_goes_on = false;  // either video shows the same scene just before or after the stretch
  Trace trace = {};            // what the signs were measured on
  bool exchanged = false;      // the reference has thumbnails more often, and so is the trace's "query"
  double middle_support = 0;   // see Geometry; only in the attempt of the features alone
  std::optional<SoundSigns> sound = {};  // if both files have sound, and the pictures may be a copy
};

// Fits a transform to the seed's features, lays the two videos on each other, and follows them both ways for
// as long as they agree, beyond the window if need be. It does so in one way after another until a copy is
// clear, and returns all attempts; the first is that of the features alone. With `try_whole_picture`, one
// attempt takes the pictures as they are, for footage with few features.
std::vector<Evidence> gatherEvidence(const Candidate& candidate, const Seed& seed, const Filmstrip& reference,
                                     const Filmstrip& query, bool try_whole_picture,
                                     const SearchOptions& options);

}  // namespace micc
