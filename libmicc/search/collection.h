// All the indexes that a search covers, seen as one, with keyframes numbered through them all.
#pragma once

#include <vector>

#include "libmicc/index/index.h"
#include "libmicc/search/filmstrip.h"
#include "libmicc/search/soundtrack.h"

namespace micc {

class Collection {
 public:
  explicit Collection(std::vector<Index> indexes);

  const std::vector<Index>& indexes() const { return indexes_; }
  uint64_t firstKeyframe(size_t index) const { return first_keyframes_[index]; }
  uint64_t keyframeCount() const { return first_keyframes_.back(); }
  uint32_t keyframeCount(VideoId id) const {
    return indexes_[id.index].firstKeyframe(id.video + 1) - indexes_[id.index].firstKeyframe(id.video);
  }

  // These three read the video's record from its index.
  VideoEntry entry(VideoId id) const { return indexes_[id.index].video(id.video).entry; }
  Filmstrip filmstrip(VideoId id) const;
  Soundtrack soundtrack(VideoId id) const { return {indexes_[id.index], id.video}; }
  // Seconds between the video's keyframes, and at least 1.
  double interval(VideoId id) const {
    return std::max(1.0, indexes_[id.index].settings().features.keyframes.interval);
  }

  struct Location {
    VideoId video;
    uint32_t keyframe;  // within the video
  };
  Location locate(uint64_t keyframe) const;

  // The square of the inverse document frequency of a word with this many postings.
  float idfSquared(size_t postings) const;

  // The length of each keyframe's tf-idf vector. Reads every posting.
  std::vector<float> keyframeNorms() const;

 private:
  std::vector<Index> indexes_;
  std::vector<uint64_t> first_keyframes_ = {0};  // and the count of all
};

}  // namespace micc
