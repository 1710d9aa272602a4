// Scoring pairs of keyframes, one of the query and one stored, from the features that they share.
#pragma once

#include <vector>

#include "libmicc/search/hits.h"
#include "libmicc/search/query.h"

namespace micc {

struct Correspondence {
  Place query;  // in the mirrored query, if the pair is a mirrored one
  Place reference;
  float weight = 0;
};

struct FramePair {
  VideoId video;
  bool mirrored = false;
  uint32_t query_keyframe = 0;
  uint32_t keyframe = 0;  // within the video
  float score = 0;
  std::vector<Correspondence> correspondences;  // the strongest, if geometry is to be checked
};

// The best pairs for each keyframe of the query, in order of video, mirroring and query keyframe. With
// `norms`, from Collection::keyframeNorms(), scores are cosines.
std::vector<FramePair> findFramePairs(const Collection& collection, const Quantiser& quantiser,
                                      const Query& query, const SearchOptions& options,
                                      const std::vector<float>& norms, const NeighbourhoodSource& source);

// Those of the pairs that are with `video`, as a search for it would have found them in `query`.
std::vector<FramePair> turnedRound(std::span<const FramePair> pairs, VideoId video, VideoId query);

}  // namespace micc
