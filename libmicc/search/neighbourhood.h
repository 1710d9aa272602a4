// Finding the postings near some signatures: the part of a search that can be done shard by shard.
#pragma once

#include <span>
#include <vector>

#include "libmicc/search/collection.h"
#include "libmicc/search/options.h"

namespace micc {

// One word and signature to look up.
struct Probe {
  uint64_t signature = 0;
  uint32_t word = kNoWord;
  uint32_t longest = UINT32_MAX;  // A word with more postings than this is not worth reading.
};

struct ProbeResult {
  uint32_t list_size = 0;  // postings of the probe's word, or `longest` + 1 if there are more
  uint32_t longest = 0;    // the probe's
  uint32_t near = 0;       // how many of Neighbourhood::near are this probe's
  uint32_t limit = 0;      // the distance beyond which postings were left out
};
struct NearFeature {
  uint64_t keyframe = 0;  // in the collection
  Place place;
  uint32_t distance = 0;
};
struct Neighbourhood {
  std::vector<ProbeResult> results;  // for each probe
  std::vector<NearFeature> near;     // in order of probe
};

// `probes` are in order of word.
Neighbourhood findNeighbourhood(const Collection& collection, std::span<const Probe> probes,
                                const SearchOptions& options);

// Exactly what findNeighbourhood() gives for a collection, from what it gave for consecutive parts of it.
// Their keyframes must have been renumbered through the whole.
Neighbourhood joinNeighbourhoods(std::span<const Neighbourhood> parts, const SearchOptions& options);

}  // namespace micc
