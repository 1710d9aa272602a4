// Indexing on other machines: each task runs a pool of workers there, and makes one segment.
#pragma once

#include <functional>
#include <optional>

#include "libmicc/library/index_files.h"
#include "libmicc/library/segment_store.h"

namespace micc {

// As indexFiles(), with the job's limits for each task and a batch from each. With a `scattering`, segments
// stay on the nodes.
void indexFilesOnNodes(const IndexingJob& job, const std::optional<Scattering>& scattering,
                       const std::function<void(const Batch&)>& take);

Procedures indexingProcedures();

}  // namespace micc
