// Indexing on other machines: each task runs a pool of workers there, and its batches come back.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "libmicc/library/index_files.h"

namespace micc {

class Cluster;

// As indexFiles(), with the job's limits for each task. `vocabulary` is the file of job.vocabulary.
// `after_task` is called once all the batches of a task have been taken.
void indexFilesOnNodes(Cluster& cluster, const IndexingJob& job, const std::string& vocabulary,
                       const std::function<void(const Batch&)>& take,
                       const std::function<void()>& after_task);

// The node's side: `micc-task segment`. The caller then commits the output.
void runSegmentTask(const std::string& settings, const std::string& vocabulary,
                    const std::vector<std::string>& paths, Output& output);

}  // namespace micc
