// Looking a query's features up in the inverted file, a batch of keyframes at a time.
#pragma once

#include <array>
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

// A stored feature that resembles a feature of the query.
struct Hit {
  uint64_t keyframe = 0;  // in the collection
  uint32_t posting = 0;   // the query's, by its number in the batch
  Place place;            // the stored feature's
  float weight = 0;       // idf squared, times the weight of the Hamming distance
  bool mirrored = false;
};

// Keyframes of a query that are looked up together, and so share the reading of their words' lists.
struct QueryBatch {
  size_t begin = 0;
  size_t end = 0;
};
// They cover the window and its margins.
std::vector<QueryBatch> batchesOf(const Query& query, Span window, const SearchOptions& options);

// Stands in for findNeighbourhood(), where other machines have done that for their shards.
using NeighbourhoodSource = std::function<std::vector<Neighbourhood>(std::span<const Probe>)>;

// Calls `visit` with the lists of probes that a search for the query asks its source about, in the same
// order.
void visitProbes(const SearchContext& context, const Query& query,
                 const std::function<void(std::span<const Probe>)>& visit);

// The hits of one batch.
class Lookup {
 public:
  // Reads the collection's own postings if `source` is empty.
  Lookup(const SearchContext& context, const Query& query, QueryBatch batch,
         const NeighbourhoodSource& source);
  Lookup(const Lookup&) = delete;

  // The query's postings in the batch. The next two functions take a number among them.
  const std::vector<Posting>& postings() const { return postings_; }
  float idfSquared(uint32_t posting) const { return outcomes_[2 * size_t{posting}].idf_squared; }
  void appendHits(uint32_t posting, std::vector<Hit>& hits) const;

 private:
  struct ProbeOutcome {
    const NearFeature* first = nullptr;  // in neighbourhood_
    uint32_t count = 0;
    float idf_squared = 0;
  };

  std::vector<Posting> postings_;
  std::vector<ProbeOutcome> outcomes_;  // of each posting, and of its mirror image
  std::vector<Neighbourhood> neighbourhood_;
  std::array<float, 65> weights_;  // of each Hamming distance
};

}  // namespace micc
