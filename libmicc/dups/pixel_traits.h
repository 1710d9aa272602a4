// What a video's pixels hold that is gone once they are turned into 8-bit 4:2:0 for comparing.
#pragma once

#include "libmicc/dups/loss.h"
#include "libmicc/video/frame_reader.h"

namespace micc {

// The most that any frame has had.
class PixelSummary {
 public:
  void add(const Frame& frame);

  // kNothing if `kept` has all of it.
  LossKind lossBeside(const PixelSummary& kept) const;

 private:
  int bits_ = 8;
  unsigned hdr_ = 0;  // a bit for each kind of curve, gamut and metadata
  bool transparent_ = false;
  double chroma_share_ = 0;  // colour samples for each pixel
  double pixels_ = 0;
};

}  // namespace micc
