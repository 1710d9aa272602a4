// What would be lost by deleting one file and keeping another.
#pragma once

#include <string>

#include "libmicc/proof/surplus.h"

namespace micc {

// Catalogues store these numbers.
enum class LossKind {
  kNothing = 0,
  kOtherFootage = 1,  // the two are no copies at all
  kPicture = 2,
  kColour = 3,
  kDetail = 4,
  kSound = 5,
  kChannels = 6,
  kSubtitles = 7,
  kOtherTracks = 8,
  kUnreadable = 9,
  kInterrupted = 10,  // by a crash or a hang, and to be tried once more
  kHdr = 11,
  kDepth = 12,
  kChroma = 13,
  kTransparency = 14,
  kTags = 15,
};

struct Loss {
  LossKind kind = LossKind::kNothing;
  double time = 0;  // where it was first seen, for kPicture, kColour and kSound

  explicit operator bool() const { return kind != LossKind::kNothing; }
  bool foundAllFrames() const {
    return !*this ||
           (kind >= LossKind::kDetail && kind != LossKind::kUnreadable && kind != LossKind::kInterrupted);
  }
};

// Such as "its sound differs at 1:05".
std::string describeLoss(const Loss& loss);

}  // namespace micc
