// Doing and undoing the steps of a journal.
#pragma once

#include <optional>

#include "libmicc/io/error.h"
#include "libmicc/tidy/transfer.h"

namespace micc {

// Both functions return what went wrong with the files, and throw what went wrong with the journal.

// Records the step and takes it. `before` is called when it is about to start, and `after` when the spare
// file has left its place. A step that fails is put back.
std::optional<FileError> takeStep(Journal& journal, TidyStep step, const Confirmation& before,
                                  const Confirmation& after);

// From whatever state the step was left in. A file whose place is taken stays where it is.
std::optional<FileError> putStepBack(Journal& journal, size_t number);

// Those that exist keep their permissions.
void makeFolderPath(const std::string& path, int64_t mode);

}  // namespace micc
