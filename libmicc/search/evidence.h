// The second part of a search: all that the features and the pictures show about one seed of a candidate.
#pragma once

#include <optional>

#include "libmicc/search/candidates.h"
#include "libmicc/search/trace.h"

namespace micc {

// Features must agree in about this many places before pictures are compared.
constexpr double kLeastSupport = 10;

// Measurements only: judge() says what they amount to.
struct Evidence {
  Stretch stretch = {};  // where the footage lies in both videos; it has no score or likeness yet
  double cosine = 0;     // if the search ends with Hough voting: the mean score of the seed's frame pairs
  double support = 0;    // see Geometry
  // The rest is there only if the pictures were compared and some were alike. In the trace, "query" means
  // whichever video has thumbnails more often.
  std::optional<Trace> trace = {};
  bool covers_a_video = false;  // the stretch is all of one video or of both
  bool scene_goes_on = false;   // either video shows the same scene just before or after the stretch
};

// Fits a transform to the seed's features, lays the two videos on each other, and follows them both ways for
// as long as they agree, beyond the window if need be. Of several attempts, it gives the one that is judged
// best. With `try_whole_picture`, one attempt takes the pictures as they are, for footage with few features.
Evidence gatherEvidence(const Candidate& candidate, const Seed& seed, const Filmstrip& reference,
                        const Filmstrip& query, bool try_whole_picture, const SearchOptions& options);

}  // namespace micc
