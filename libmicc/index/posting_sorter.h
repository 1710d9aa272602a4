// Sorting postings in bounded memory.
#pragma once

#include <vector>

#include "libmicc/index/posting.h"
#include "libmicc/io/file.h"

namespace micc {

class PostingSorter {
 public:
  // Once postings take `memory` bytes they are sorted into a scratch file.
  explicit PostingSorter(size_t memory);

  // In order of keyframe.
  void add(const Posting& posting) {
    if (postings_.size() == most_postings_) spill();
    postings_.push_back(posting);
  }

  // For mergeRuns(). They last as long as the sorter.
  std::vector<PostingRun> finish();

 private:
  void spill();

  size_t most_postings_;
  std::vector<Posting> postings_;
  std::vector<ScratchFile> spills_;
};

}  // namespace micc
