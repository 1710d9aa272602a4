// Whether a picture shows anything but the parts of another, moved a little.
#pragma once

#include "libmicc/video/image.h"

namespace micc {

// The distance of the worst cell, once each small square of `own` is laid where it fits `kept` best. The
// planes have one size. It tries hundreds of moves, and so is for single frames.
float distanceAfterMoving(Plane own, Plane kept);

}  // namespace micc
