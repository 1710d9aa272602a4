// A few entries of a video, for a quick pass. What lies between them is not read, if the format allows that.
#pragma once

#include <deque>
#include <optional>

#include "libmicc/video/playback.h"

namespace micc {

// The entries follow marks that are the same for all videos, so that copies mostly show the same shots.
class SparseEntries {
 public:
  // `playback` must not have been read from.
  explicit SparseEntries(Playback& playback);

  // A run of one entry.
  std::optional<Run> next();

 private:
  void offer(Run run);

  Playback& playback_;
  std::deque<Run> chosen_;
  int marks_ = 0;
  double even_mark_ = 0;  // where the next mark would lie without its scatter
  double mark_ = 0;
  bool landed_ = false;  // the next entry is the one for the mark, even if it comes before it
};

}  // namespace micc
