// Telling an edit from the noise that coding leaves, in two frames of the same size.
#pragma once

#include "libmicc/dups/colour_reader.h"
#include "libmicc/dups/loss.h"

namespace micc {

// kNothing, kPicture or kColour. It works both ways: a caption in either frame is a difference.
LossKind frameDifference(const ColourFrame& own, const ColourFrame& kept);

bool isBlackFrame(const ColourFrame& frame);

}  // namespace micc
