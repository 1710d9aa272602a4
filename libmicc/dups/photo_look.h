// The search takes the next shot of a burst for a copy, since a stored thumbnail cannot tell them apart. So
// both files of each pair of still images are decoded, and compared as search/same_photo.h says.
#pragma once

#include <vector>

#include "libmicc/library/library.h"
#include "libmicc/search/searcher.h"
#include "libmicc/video/worker_pool.h"

namespace micc {

struct FoundPair;

class PhotoLook {
 public:
  // Both must outlive this.
  PhotoLook(const Library& library, const Collection& collection, const WorkLimits& limits);

  bool concerns(const FoundPair& pair) const;
  // Replaces the matches of the pairs that it concerns. The stored thumbnail stands in for a file that is
  // offline, has changed or cannot be read.
  void revise(std::vector<FoundPair>& pairs);

 private:
  Image pictureOf(VideoId photo);
  void reviseTogether(const std::vector<FoundPair*>& pairs, const std::vector<VideoId>& photos);

  const Library& library_;
  const Collection& collection_;
  WorkerPool decoders_;
};

}  // namespace micc
