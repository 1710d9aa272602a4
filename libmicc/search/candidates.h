// The first part of a search: the stored videos that one window of a query may copy, and at which times.
// It reads postings and no pictures.
#pragma once

#include <vector>

#include "libmicc/search/lookup.h"

namespace micc {

// A feature of the query and a stored feature that resembles it.
struct Correspondence {
  Place query;  // in the query's mirror image, if the candidate is a mirrored one
  Place reference;
  float weight = 0;
};

// A keyframe of the query and a keyframe of a reference that share features.
struct FramePair {
  double query_time = 0;
  double reference_time = 0;
  float score = 0;
  std::vector<Correspondence> correspondences;  // the strongest, if geometry is to be checked

  double offset() const { return reference_time - query_time; }
};

// An offset between the two videos' clocks that the frame pairs of one slot of the query agree on. Slots last
// eight keyframe intervals and overlap by half, so that a recut or a change of speed still makes seeds.
struct Seed {
  double score = 0;
  int slot = 0;
  double offset = 0;
  std::vector<uint32_t> pairs;  // the numbers in Candidate::pairs of those near the offset
};

// A reference that the query, or its mirror image, has features in common with.
struct Candidate {
  VideoId reference;
  bool mirrored = false;
  double interval = 1;                // seconds between the reference's keyframes, and at least 1
  size_t words_per_feature = 1;       // the query's
  std::vector<FramePair> pairs = {};  // of the window and its margins, in order of query time
  std::vector<Seed> seeds = {};       // those that begin in the window
};

// In order of reference, and the plain one before the mirrored.
std::vector<Candidate> findCandidates(const SearchContext& context, const Query& query, Span window);

// The same for a stored video, whose hits are known already. The search must not end with Hough voting.
std::vector<Candidate> findCandidates(const SearchContext& context, const VideoEntry& stored, Span window,
                                      const HitSource& hits);

// Temporal Hough voting: the peaks of each slot, if their first frame pair lies in `window`. The paper's
// variants, which end here, take the one peak of all the pairs.
std::vector<Seed> findSeeds(const Candidate& candidate, Span window, const SearchOptions& options);

}  // namespace micc
