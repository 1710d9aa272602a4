// All that an index keeps of one video.
#pragma once

#include <string>
#include <vector>

#include "libmicc/index/posting.h"
#include "libmicc/io/spool.h"
#include "libmicc/sound/fingerprint.h"
#include "libmicc/video/video.h"

namespace micc {

struct VideoEntry {
  std::string path;
  VideoFacts facts;
  std::vector<double> keyframe_times;   // of the keyframes that have postings
  std::vector<double> thumbnail_times;  // of keyframes and glimpses
  std::vector<bool> blank;              // for each thumbnail
  SoundOutline sound = {};

  void addThumbnail(double time, const Image& empty_if_blank) {
    thumbnail_times.push_back(time);
    blank.push_back(empty_if_blank.pixels.empty());
  }

  // False for a video that is black, blank or colour bars throughout: no picture can match it.
  bool hasUsablePicture() const { return !keyframe_times.empty(); }
};

// A video's postings, keyframe by keyframe. Keyframes count from 0.
class KeyframePostings {
 public:
  explicit KeyframePostings(size_t memory = Spool::kUsualMemory) : spool_(memory) {}

  // All those of the next keyframe.
  void append(std::span<const Posting> postings) {
    spool_.append(asBytes(postings));
    count_ += postings.size();
  }
  size_t keyframes() const { return spool_.size(); }
  size_t count() const { return count_; }

  // Those of the keyframes from `begin` up to `end`. Thread-safe.
  std::vector<Posting> read(size_t begin, size_t end) const {
    std::vector<Posting> postings;
    for (size_t keyframe = begin; keyframe < end; ++keyframe) appendValues(spool_.at(keyframe), postings);
    return postings;
  }

 private:
  Spool spool_;
  size_t count_ = 0;
};

struct CodedVideo {
  VideoEntry entry;
  Spool thumbnail_chunks;  // from encodeThumbnails(), each full but the last
  KeyframePostings postings;
  SoundRecords sound = {};
};

}  // namespace micc
