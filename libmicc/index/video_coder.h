// From a video's features to its postings and thumbnails.
#pragma once

#include <string>
#include <vector>

#include "libmicc/index/coded_video.h"
#include "libmicc/index/held_frames.h"
#include "libmicc/index/still_features.h"
#include "libmicc/index/thumbnail_store.h"
#include "libmicc/vocabulary/quantiser.h"

namespace micc {

struct CodingOptions {
  size_t words_per_feature = 1;
  bool keep_still_features = false;  // see still_features.h
  // The strongest of each so many features is also coded as it would be in a negative of the picture, or none
  // if this is 0. A few are enough, since a negative loses none of them.
  size_t features_per_negative = 32;
};

// The part that stored videos and queries share. Give it one video's frames in order. A frame may have a
// thumbnail and no features.
class FrameCoder {
 public:
  // `memory` is for finished postings; more go to a scratch file.
  FrameCoder(const Quantiser& quantiser, const CodingOptions& options, size_t memory = Spool::kUsualMemory)
      : quantiser_(quantiser), options_(options), video_{{}, Spool(), KeyframePostings(memory)} {}

  // Returns the number of postings that it makes. `blank` is isBlank() of the thumbnail; such a frame has
  // none.
  size_t add(const FrameFeatures& frame, bool blank);

  // Has no thumbnails. Each feature has `words_per_feature` consecutive postings, nearest word first.
  // Frames that are added afterwards make the next part of the same video.
  CodedVideo finish(std::string path, const VideoFacts& facts);

 private:
  void quantiseWaiting();

  const Quantiser& quantiser_;
  CodingOptions options_;
  StillFeatureFilter still_filter_;
  CodedVideo video_;
  // The last keyframes, whose postings have no word yet.
  std::vector<std::vector<Posting>> waiting_postings_;
  std::vector<uint8_t> waiting_;  // their descriptors
};

// Makes what an index stores.
class VideoCoder {
 public:
  // `interval` is that of the keyframes.
  VideoCoder(const Quantiser& quantiser, double interval, const CodingOptions& options = {})
      : frames_(quantiser, options), held_(interval) {}

  void add(const FrameFeatures& frame);
  CodedVideo finish(std::string path, const VideoFacts& facts);

 private:
  void fillUntil(double time);

  FrameCoder frames_;
  HeldFrames held_;
  ThumbnailStore thumbnails_;
};

}  // namespace micc
