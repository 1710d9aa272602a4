// Looking a query's features up in the inverted file, a batch of keyframes at a time.
#pragma once

#include <cmath>
#include <functional>
#include <span>
#include <vector>

#include "libmicc/search/neighbourhood.h"
#include "libmicc/search/query.h"

namespace micc {

// What stays the same from one query to the next.
struct SearchContext {
  Collection collection;
  const Quantiser& quantiser;
  SearchOptions options;
  std::vector<float> norms = {};  // keyframeNorms(), if the search ends with Hough voting
};

// Says whether a stored video may be reported. The query's own file, for one, may not.
using ReferenceFilter = std::function<bool(VideoId)>;

// A stored feature that resembles a feature of the query.
struct Hit {
  uint64_t keyframe : 63;  // in the collection
  uint64_t mirrored : 1;
  uint32_t feature;  // tells the query's feature from the others of its keyframe
  Place own_place;   // in the query's mirror image, if the hit is a mirrored one
  Place place;       // the stored feature's
  float weight;      // idf squared, times the weight of the Hamming distance
};

// How one feature is turned and scaled against another, in Place's units.
struct PlaceChange {
  int turn = 0;
  int growth = 0;

  PlaceChange() = default;
  PlaceChange(Place from, Place to) : turn(to.angle() - from.angle()), growth(to.scale() - from.scale()) {}

  // Whether both could be features of one copy. A stretch bends angles and scales.
  bool isLike(PlaceChange other) const {
    constexpr int kTolerance = 3;
    return ((turn - other.turn + kTolerance) & (Place::kAngles - 1)) <= 2 * kTolerance &&
           std::abs(growth - other.growth) <= kTolerance;
  }
};

// Appends the hits of one keyframe of a query. Those of one feature on one keyframe come together.
using HitSource = std::function<void(uint32_t keyframe, std::vector<Hit>&)>;

float hammingWeight(int distance);

// Jegou, Douze and Schmid, "On the burstiness of visual elements": a feature that matches all over the
// library, such as a letter or a logo, shares its vote out. `total` is the weight of all its hits.
inline float sharedOut(float weight, float total) { return weight * std::sqrt(weight / total); }

// Keyframes of a query that are looked up together, and so share the reading of their words' lists.
struct QueryBatch {
  size_t begin = 0;
  size_t end = 0;
};
// Those of the window and its margins, as one batch or in as many as suit a Lookup.
QueryBatch keyframesAround(const VideoEntry& query, Span window);
std::vector<QueryBatch> batchesOf(const Query& query, Span window, const SearchOptions& options);

// The hits of one batch.
class Lookup {
 public:
  Lookup(const SearchContext& context, const Query& query, QueryBatch batch);
  Lookup(const Lookup&) = delete;

  // A HitSource for the batch's keyframes.
  void appendHits(uint32_t keyframe, std::vector<Hit>& hits) const;
  // The length of a keyframe's tf-idf vector.
  float norm(uint32_t keyframe) const;

 private:
  struct ProbeOutcome {
    const NearFeature* first = nullptr;  // in neighbourhood_
    uint32_t count = 0;
    float idf_squared = 0;
  };

  uint32_t firstPosting(uint32_t keyframe) const;

  const SearchOptions& options_;
  size_t words_per_feature_;
  std::vector<Posting> postings_;
  std::vector<ProbeOutcome> outcomes_;  // of each posting, and of its mirror image
  std::vector<Neighbourhood> neighbourhood_;
};

}  // namespace micc
