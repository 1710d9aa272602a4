// Telling an edit in one frame from the noise that coding leaves.
//
// A coder's errors are bounded by its quantiser, whatever the picture shows. The mean error where there is
// detail or movement tells how coarse that is, and so how far any small part of a frame can be off.
#pragma once

#include <array>

#include "libmicc/proof/canvas.h"
#include "libmicc/proof/cells.h"

namespace micc {

// Where a frame of the kept file gives a coder something to get wrong.
struct FrameActivity {
  CellMap detail;
  CellMap movement;  // since the frame before; empty for the first
};

// For Y, Cb and Cr.
using FrameDifference = std::array<CellDifferences, 3>;

FrameDifference frameDifference(const Drawing& own, const Drawing& kept);

enum class FrameVerdict { kEqual, kCodingNoise, kOtherPicture, kOtherColours };

class FrameNoise {
 public:
  // It works both ways: a caption in either frame is a difference. A frame that should have no counterpart is
  // `unexpected`, and must be as near as the frames before it were.
  FrameVerdict judge(const FrameDifference& difference, const FrameActivity& activity, bool unexpected);

  // Whether each part of a frame is a part of the kept one that has moved a little.
  bool continuesShot(const Drawing& own, const Drawing& kept) const;

  // In levels, lately.
  float level() const { return level_; }

 private:
  float level_ = 0;
};

}  // namespace micc
