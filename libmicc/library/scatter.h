// Moving a library's segments onto nodes, and back. Each of these commits as it goes.
#pragma once

#include "libmicc/library/writer.h"

namespace micc {

// From now on the library keeps its segments on the nodes, and those that it has are sent there. With 0
// replicas, it keeps the number that it has, or else takes the usual one.
void scatterLibrary(LibraryWriter& writer, int replicas);
// Brings them all back, and removes them from the nodes.
void gatherLibrary(LibraryWriter& writer);

// If the library is scattered, sends the segments that are still on this machine. A large one is cut up, so
// that every node gets a share.
void sendLocalSegments(LibraryWriter& writer);
// Removes from the nodes what the library no longer lists, or `only` such segments with these keys. Without
// those, no task may be writing one.
void sweepNodes(LibraryWriter& writer, const std::vector<std::string>& only = {});

}  // namespace micc
