// What a container says about its picture track, and whether it is whole.
#pragma once

#include "libmicc/video/demuxer.h"

namespace micc {

// Complete once the demuxer has ended. `picture` may be null. `one_frame` is whether it has just one.
VideoFacts containerFacts(const Demuxer& demuxer, AVStream* picture, bool one_frame);

}  // namespace micc
