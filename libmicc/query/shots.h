// Finding the cuts of a video, to the frame.
#pragma once

#include <vector>

#include "libmicc/search/match.h"
#include "libmicc/video/image.h"

namespace micc {

// How much a frame differs from the one before it, in levels.
struct FrameChange {
  double time;
  double amount;
};

class Shots {
 public:
  // `changes` are in order of time.
  explicit Shots(std::vector<FrameChange> changes);

  // The times of the frames that plainly begin a shot, but for the first.
  const std::vector<double>& cuts() const { return cuts_; }
  // `span`, divided at the cuts.
  std::vector<Span> within(Span span) const;
  // Where a cut is known to lie within `span`: the frame that stands out most, or else the one in its middle.
  double likeliestCut(Span span) const;

 private:
  double prominence(size_t frame) const;

  std::vector<FrameChange> changes_;
  std::vector<double> cuts_;
};

// Give it every frame of a video in order, as a small picture.
class ChangeMeter {
 public:
  void add(double time, const Image& frame);
  const std::vector<FrameChange>& changes() const { return changes_; }

 private:
  std::vector<FrameChange> changes_;
  Image before_;
};

}  // namespace micc
