// Telling a library what has become of its files, and what the user has chosen.
#pragma once

#include <optional>

#include "libmicc/library/writer.h"
#include "libmicc/tidy/journal.h"
#include "libmicc/tidy/vetting.h"

namespace micc {

// The row's choice must be to keep the file, or that it is no duplicate. Does not commit.
void recordChoice(const GroupRow& row, const Decisions& decisions, const Vetter& vetter,
                  Catalogue& catalogue);

// Of the steps that are done and that this library has not heard of, also from a run that was killed.
// Commits.
void reportStepsDone(Journal& journal, LibraryWriter& writer);

// False if the library has dropped the video, which must then be indexed again. Does not commit.
bool reportStepPutBack(const TidyStep& step, Catalogue& catalogue);

}  // namespace micc
