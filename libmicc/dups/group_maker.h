// Within one group: which files are kept, and which of those stands in for each of the others.
#pragma once

#include <string>
#include <vector>

#include "libmicc/dups/keep_choice.h"

namespace micc {

struct GroupMember {
  PlacedFile placed;
  VideoFacts facts;
  bool keep = true;
  std::string reason;
  // The kept file that it is compared with. The rest is empty for the first member, which has none.
  std::string reference = {};
  bool identical = false;
  Pairing pairing = {};
  bool of_segment = false;  // the pairing then has its showings of the segment, for the first member too
  ContentHash hash = {};    // see numberGroups(), as for the next
  std::string label = {};

  int64_t freedBytes() const { return keep || placed.shares_space ? 0 : placed.file.stamp.size; }
};

// The first member is kept. Every other matches it directly, unless the group is that of a segment.
using DuplicateGroup = std::vector<GroupMember>;

// Each of `members` is a duplicate or an excerpt of the head.
DuplicateGroup makeGroup(const KeepChoice& head, const std::vector<const Content*>& members,
                         const Pairings& pairings, bool excerpts, const Prover& prover);

// What a comparison that found all the frames has shown: the whole of the file, unedited, at an exact time.
SharedStretch provedStretch(const FilePair& pair, const Comparison& comparison);

}  // namespace micc
