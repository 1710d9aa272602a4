// Finding the stored features near those of a query. This is the step that reads the inverted file, and it
// can be done shard by shard: a shard is some of a collection's indexes, which one node searches.
#pragma once

#include <span>
#include <vector>

#include "libmicc/search/options.h"
#include "libmicc/search/word_lists.h"

namespace micc {

struct ProbeResult {
  uint32_t list_size = 0;  // postings of the probe's word, or Probe::longest + 1 if there are more
  uint32_t near = 0;       // how many of Neighbourhood::near are this probe's
  uint32_t limit = 0;      // the Hamming distance beyond which postings were left out
};

// A posting of a probe's word with a signature near the probe's. In a still scene each probe has hundreds,
// which then take most of a search's memory, so they are packed.
struct NearFeature {
  uint64_t keyframe : 33;  // in the collection; enough for two million hours
  uint64_t place : 24;     // Place::bits()
  uint64_t distance : 7;
};

struct Neighbourhood {
  std::vector<ProbeResult> results;  // for each probe
  std::vector<NearFeature> near;     // in order of probe
};

// `probes` are in order of word. The answer comes in pieces, for consecutive runs of them, since putting
// those together would double the memory.
std::vector<Neighbourhood> findNeighbourhood(const Collection& shard, std::span<const Probe> probes,
                                             const SearchOptions& options);

// Exactly what findNeighbourhood() gives for a whole collection, from what it gave for each shard,
// in one piece each. Their keyframes must have been renumbered through the whole.
Neighbourhood joinNeighbourhoods(std::span<const Neighbourhood> parts, std::span<const Probe> probes,
                                 const SearchOptions& options);

}  // namespace micc
