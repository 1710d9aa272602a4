// Whether every frame of some copies is in a kept file, at the copy's own resolution, and no better.
#pragma once

#include <span>
#include <vector>

#include "libmicc/proof/canvas.h"
#include "libmicc/proof/picture_quality.h"
#include "libmicc/proof/surplus.h"

namespace micc {

struct PictureCopy {
  ProofInput file;  // its offset may be wrong by kOffsetSlack
  Framing framing = {};
  double bit_share = 1;  // see QualityMeter::result()
};

// Libraries store these numbers.
enum class FrameMatch {
  kDifferent = 0,
  kFound = 2,  // each of the copy's frames is one of the kept file's, but for coding noise
  kEqual = 3,  // sample for sample
};

struct PictureFinding {
  FrameMatch frames = FrameMatch::kDifferent;
  Quality quality = {};
  double offset = 0;  // to the frame, unless the frames are different
  Surplus own = {};   // apart from its quality
};

// Both decode the kept file once for all the copies, in step with them, and hold only a few frames of each.
// They give one answer for each copy, or throw the FileError of a file that cannot be read.

// A copy that turns out to lie at another offset is tried again there.
std::vector<PictureFinding> comparePictures(const ProofInput& kept, std::span<const PictureCopy> copies,
                                            int threads);

// A quick guess from half a second, at `time` in the kept file. It proves nothing.
std::vector<Quality> sampleQuality(const ProofInput& kept, std::span<const PictureCopy> copies, double time,
                                   int threads);

}  // namespace micc
