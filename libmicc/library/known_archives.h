// Sparing an unchanged archive from being read again.
#pragma once

#include "libmicc/library/catalogue.h"
#include "libmicc/video/walk.h"

namespace micc {

// `options` with a selectMembers() that takes the members from the catalogue, if that has all that the same
// selection gave when the archive was last read. When it does read one, it drops the members that are gone.
WalkOptions withKnownArchives(WalkOptions options, Catalogue& catalogue);

}  // namespace micc
