// The map task of indexing: files go in, and out come segments and an outcome for each file. It knows nothing
// of the catalogue, so that it can run anywhere.
#pragma once

#include <algorithm>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "libmicc/index/index.h"
#include "libmicc/io/work_limits.h"
#include "libmicc/library/catalogue_rows.h"
#include "libmicc/vocabulary/quantiser.h"

namespace micc {

struct FileOutcome {
  Status status = Status::kFailed;
  Retry retry = Retry::kNever;
  std::string cause = {};
  // These three only if isStored(). A sketch has no hash.
  FileStamp stamp = {};  // of the bytes that were read
  Digest digest = {};
  bool is_sound_alone = false;

  // Whether the segment has a video for the file. Videos are in the order of their files.
  bool isStored() const { return status < Status::kFailed; }
};

struct Batch {
  std::string segment;                                        // absent if no outcome isStored()
  std::vector<std::pair<size_t, FileOutcome>> outcomes = {};  // with the numbers of their paths
  std::optional<SegmentCopies> copies = {};  // in place of that file, if it has stayed on nodes

  int64_t videos() const {
    return std::ranges::count_if(outcomes, [](const auto& one) { return one.second.isStored(); });
  }
};

enum class Pass {
  kFirst,  // in full
  kQuick,  // sketches, for the files that allow them
  kFillingIn,
};

struct IndexingJob {
  std::span<const std::string> paths;
  std::span<const FileStamp> stamps;  // of the paths, as they were last seen
  IndexSettings settings;
  const Vocabulary& vocabulary;
  DeviceOptions device;
  WorkLimits limits;
  std::function<std::string(int64_t)> draft_path;  // of the segment of a batch, by its number from 1
  Pass pass = Pass::kFirst;
};

// Brings each path into exactly one batch. `take` is called by one thread at a time, while decoding goes on.
// What is wrong with a file is in its outcome; an exception means that the job cannot go on, as when the disk
// is full.
void indexFiles(const IndexingJob& job, const std::function<void(const Batch&)>& take);

}  // namespace micc
