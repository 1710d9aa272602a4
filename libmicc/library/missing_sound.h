// Adding the sound of videos that were indexed without it, as by release 0.1.
#pragma once

#include "libmicc/io/work_limits.h"
#include "libmicc/library/recorder.h"

namespace micc {

// Decodes no picture. A file that is missing or has changed is left for another time. There must be no
// uncommitted change, and it commits as it goes.
void addMissingSound(LibraryWriter& writer, Recorder& recorder, const WorkLimits& limits);

}  // namespace micc
