// Stored thumbnails are sparse and small. Where they leave a pair in doubt, one of its files is decoded and
// searched for as micc-query would, so that both tools give the same answer.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "libmicc/dups/nodes.h"

namespace micc {

// What the search for a stored video found with one other.
struct FoundPair {
  VideoId query;
  Searcher::BothWays found;
  size_t round = 0;  // pairs of different rounds have no bearing on each other
};

class CloserLook {
 public:
  // `searcher` searches the library. Files are decoded here if `nodes` is null. All must outlive this.
  CloserLook(const Library& library, const Searcher& searcher, const SearchScope& scope,
             const WorkLimits& limits, const NodeComparer* nodes);

  // Takes the matches from the pairs that need it, and appends those that the look finds. A pair stays as it
  // is if the file is offline, has changed or cannot be read. A video that seems to have a small inset is
  // searched for in the whole library, since stored features show few of those.
  void revise(std::vector<FoundPair>& pairs);

 private:
  struct Look;
  struct Question {
    size_t pair;
    VideoId video;  // the one to decode
  };

  std::optional<VideoId> videoToDecode(const FoundPair& pair) const;
  // Returns those that the other file of the pair may yet settle, since the judge is not symmetric.
  std::vector<Question> ask(std::span<const Question> questions, std::vector<FoundPair>& pairs);
  void searchFiles(std::vector<Look>& looks);
  bool arePhotos(const FoundPair& pair) const;
  void revisePhotos(std::vector<FoundPair>& pairs);

  const Library& library_;
  const Collection& collection_;
  const WorkLimits& limits_;
  const NodeComparer* nodes_;
  FileSearcher file_searcher_;
};

}  // namespace micc
