// Segments that live on nodes. Each is a file named by the hash of its bytes, in a folder of the library that
// wrote it.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "libmicc/cluster/stored_file.h"
#include "libmicc/library/catalogue_rows.h"

namespace micc {

// How a library keeps its segments on nodes.
struct Scattering {
  std::string owner;  // see LibraryWriter::scattering()
  int replicas = 0;
};

StoredFile storedFileOf(const SegmentCopies& copies, std::string name);

// On a node: keeps what `write` writes.
SegmentCopies keepSegment(const std::string& owner, const std::function<void(Output&)>& write);
// On that node: copies it to the next ones, as far as it can reach them.
void offerReplicas(SegmentCopies& copies, int replicas);

// The rest is for the driver, and throws Unreachable if no node can do what is needed.

// Sends a file of this machine's to the first node that answers, counting from number `turn` in their list.
SegmentCopies sendSegment(const std::string& path, const std::string& owner, size_t turn);
// Adds holders until there are `replicas` that are not down, or no more nodes. Copies go from node to node,
// or through this machine if those cannot reach each other.
void restoreReplicas(SegmentCopies& copies, int replicas);
void fetchSegment(const StoredFile& file, Output& output);

// Has the host read its copy. Empty if that is sound.
std::string faultOfCopy(const SegmentCopies& copies, const std::string& host);

// Removes the owner's files from all nodes that answer, but for those with `kept` keys and those in use. If
// there are `only` some keys to remove, other files stay too.
void sweepSegments(const std::string& owner, const std::vector<std::string>& kept,
                   const std::vector<std::string>& only = {});

Procedures segmentProcedures();

}  // namespace micc
