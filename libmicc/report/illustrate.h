// Finding the facts and the frames for a report.
#pragma once

#include "libmicc/io/work_limits.h"
#include "libmicc/library/library.h"
#include "libmicc/report/sheet.h"

namespace micc {

// How many rows get what.
struct PictureBudget {
  // Frames from the files. A page with this many has 200 to 400 MB, which a browser can still open.
  size_t sharp = 20'000;
  // Of those, frames of several moments. Files that a browser is unlikely to play come first.
  size_t several = 200;
};

// Rows beyond the budget, and files that are offline, get the thumbnails that `library` has stored; it may be
// null. One message tells of files that give no picture. A file that crashes the decoder, hangs it or exceeds
// the limits has a message of its own, and the result is then false.
bool illustrateSheet(Sheet& sheet, const Library* library, const PictureBudget& budget,
                     const WorkLimits& limits);

}  // namespace micc
