// Looking a query's features up in the inverted file.
#pragma once

#include <array>
#include <functional>
#include <span>
#include <vector>

#include "libmicc/search/neighbourhood.h"
#include "libmicc/search/query.h"

namespace micc {

// A posting that resembles a feature of the query.
struct Hit {
  uint64_t keyframe = 0;  // in the collection
  uint32_t posting = 0;   // of the batch
  Place place;            // the stored feature's
  float weight = 0;       // idf squared, times the weight of the Hamming distance
  bool mirrored = false;
};

// Keyframes of a query that are looked up together, and so share the reading of their words' lists.
struct QueryBatch {
  size_t number = 0;
  size_t begin = 0;
  size_t end = 0;
};
std::vector<QueryBatch> batchesOf(const Query& query, const SearchOptions& options);

// The probes for a batch, in order of word.
std::vector<Probe> probesOf(const Collection& collection, const Quantiser& quantiser, const Query& query,
                            const QueryBatch& batch, const SearchOptions& options);

// Stands in for findNeighbourhood() of the probesOf() of a batch.
using NeighbourhoodSource = std::function<Neighbourhood(const QueryBatch&)>;

// What the inverted file has to say about a batch.
class Lookup {
 public:
  // Reads the collection's own postings if `source` is empty.
  Lookup(const Collection& collection, const Quantiser& quantiser, const Query& query,
         const QueryBatch& batch, const SearchOptions& options, const NeighbourhoodSource& source);

  // The batch's own.
  const std::vector<Posting>& postings() const { return postings_; }
  float idfSquared(uint32_t posting) const { return outcomes_[2 * size_t{posting}].idf_squared; }
  void appendHits(uint32_t posting, std::vector<Hit>& hits) const;

 private:
  struct ProbeOutcome {
    size_t first = 0;  // in near_
    uint32_t count = 0;
    float idf_squared = 0;
  };

  std::vector<Posting> postings_;
  std::vector<ProbeOutcome> outcomes_;  // of each posting, and of its mirror image
  std::vector<NearFeature> near_;
  std::array<float, 65> weights_;  // of each distance
};

}  // namespace micc
