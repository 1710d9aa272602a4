// Stored thumbnails are sparse and small. Where they leave a pair in doubt, one of its files is decoded and
// searched for as micc-query would, so that both tools give the same answer.
#pragma once

#include <optional>
#include <vector>

#include "libmicc/library/library.h"
#include "libmicc/query/decode.h"
#include "libmicc/search/searcher.h"

namespace micc {

// What the search for a stored video found with one other.
struct FoundPair {
  VideoId query;
  Searcher::BothWays found;
};

class CloserLook {
 public:
  // `searcher` searches the library. Both must outlive this.
  CloserLook(const Library& library, const Searcher& searcher, const WorkLimits& limits);

  // Replaces the matches of the pairs that need it, and decodes no file twice. A pair stays as it is if the
  // file is offline, has changed or cannot be read.
  void revise(std::vector<FoundPair>& pairs);

 private:
  std::optional<VideoId> videoToDecode(const FoundPair& pair) const;
  void reviseWith(VideoId video, const std::vector<FoundPair*>& pairs);

  const Library& library_;
  const Searcher& searcher_;
  QueryDecoder decoder_;
};

}  // namespace micc
