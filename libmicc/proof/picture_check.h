// The proof for one copy's pictures, a frame at a time.
#pragma once

#include <optional>

#include "libmicc/proof/copy_frames.h"
#include "libmicc/proof/lasting_mark.h"

namespace micc {

class PictureCheck {
 public:
  PictureCheck(const PictureCopy& copy, KeptFrames& kept, int threads);

  // Where its next frame is due in the kept file; nullopt once it needs no more.
  std::optional<double> nextTime() const { return done_ ? std::nullopt : frames_.nextTime(); }
  void step();

  // These two when it needs no more frames.
  PictureFinding finding() const;
  // An offset at which the frames would have fitted clearly better.
  std::optional<double> betterOffset() const;

 private:
  struct Difference {
    std::string what;
    double time;
  };

  void judge(const LaidFrame& pair);
  void noteTraits(const Frame& own, const Frame& kept);
  void noteRepeat(const LaidFrame& pair);
  void differ(std::string_view what, double time);
  bool hasSeenEnough(double time) const;
  void finish();
  bool hasMoreFrames() const;

  KeptFrames& kept_;
  double bit_share_;
  CopyFrames frames_;
  FrameNoise noise_;
  LastingMark mark_;
  Tracer tracer_;
  bool done_ = false;
  std::optional<Difference> difference_;
  bool equal_ = true;
  Surplus traits_;

  std::optional<LaidFrame> previous_;
  int64_t count_ = 0;
  int64_t next_sample_ = 0;
  // Of the frames that lie within the kept file: how many more there are than it has.
  int64_t extra_frames_ = 0;
  // Over the frames that fall on one kept frame: how far they are from each other, and it from its neighbour.
  double own_steps_ = 0;
  double kept_steps_ = 0;
};

}  // namespace micc
