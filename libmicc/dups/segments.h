// From the stretches that pairs of videos share, to the segments that many share, such as an intro.
#pragma once

#include <map>
#include <vector>

#include "libmicc/dups/pairing.h"

namespace micc {

struct Segment {
  ContentId head = kNoContent;
  // Where each video has it, the head too, in order of time. The `other` spans are the head's.
  std::map<ContentId, std::vector<SharedStretch>> showings;
};

// Only pairs among `contents` count. Two videos need not be paired to be in one segment, since a video with
// many copies is paired with only a few. The head is the first of `contents` that has about all of it.
std::vector<Segment> findSegments(const std::vector<ContentId>& contents, const Pairings& pairings);

}  // namespace micc
