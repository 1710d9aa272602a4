// Looking probes up in a collection of which nodes hold some indexes. Each node reads its own lists.
#pragma once

#include "libmicc/cluster/procedure.h"
#include "libmicc/search/neighbourhood.h"

namespace micc {

// Exactly what findNeighbourhood() gives, wherever the indexes are.
std::vector<Neighbourhood> gatherNeighbourhood(const Collection& collection, std::span<const Probe> probes,
                                               const SearchOptions& options);

Procedures lookupProcedures();

}  // namespace micc
