// Sparing the decoder the files whose bytes the library has, reading as little of them as is safe.
#pragma once

#include <vector>

#include "libmicc/library/recorder.h"

namespace micc {

// Records the files that hold a content of the library's, and returns the rest. No file is taken for a
// copy of another before all of both have been hashed.
std::vector<Arrival> recordKnown(std::vector<Arrival> files, const Catalogue& catalogue, Recorder& recorder);

// Moves out and returns the files that may be copies of others among `files`. They can wait until those have
// been decoded.
std::vector<Arrival> takePossibleCopies(std::vector<Arrival>& files);

}  // namespace micc
