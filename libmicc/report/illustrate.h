// Finding the facts and the frames for a report.
#pragma once

#include "libmicc/io/work_limits.h"
#include "libmicc/library/library.h"
#include "libmicc/report/sheet.h"

namespace micc {

// The first `large_pairs` rows get frames from the files. Later rows, and files that are offline, get the
// thumbnails that `library` has stored; it may be null. One message tells of files that give no picture, and
// each file that crashes the decoder, hangs it or exceeds the limits has one of its own.
void illustrateSheet(Sheet& sheet, const Library* library, size_t large_pairs, const WorkLimits& limits);

}  // namespace micc
