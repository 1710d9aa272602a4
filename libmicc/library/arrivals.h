// Finding out, from sizes and times alone, which files of a walk the catalogue does not already describe.
#pragma once

#include <string>
#include <vector>

#include "libmicc/library/recorder.h"
#include "libmicc/video/pipe_copies.h"
#include "libmicc/video/walk.h"

namespace micc {

// Adds the library's name for every file that was found to `names`, unless that is null. Has the recorder
// repeat what is amiss with unchanged files that the user named.
std::vector<Arrival> findArrivals(const std::vector<FoundFile>& files, const Media& media,
                                  const Catalogue& catalogue, const PipeCopies& pipes, Recorder& recorder,
                                  std::vector<std::string>* names);

}  // namespace micc
