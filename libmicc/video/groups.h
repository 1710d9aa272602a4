// Cutting a track into groups of pictures that can be decoded apart from each other.
#pragma once

#include <optional>
#include <vector>

#include "libmicc/video/playback.h"
#include "libmicc/video/sampler.h"

namespace micc {

struct PictureGroup {
  enum class Next { kEntry, kSameRun, kNothing };

  std::shared_ptr<const Track> track;
  // In the order of decoding. Frames that follow the next entry but are shown before it belong here, behind
  // a hidden copy of that entry.
  std::vector<CodedFrame> frames;
  // kSameRun: the group was too long to hold, and the decoder must go on into the next.
  // kNothing: its track ends, though another may follow.
  Next next = Next::kNothing;
  // When the next group's first frame is shown, or the video ends.
  double end = 0;
};

// Those that could be keyframes, in order of time.
std::vector<CandidateFrame> candidatesOf(const std::vector<CodedFrame>& frames);

class GroupReader {
 public:
  explicit GroupReader(Playback& playback) : playback_(playback) {}

  std::optional<PictureGroup> next();

 private:
  std::optional<Run> readRun();

  Playback& playback_;
  std::optional<Run> next_run_;
};

}  // namespace micc
