// The map task of indexing: files go in, and out come a segment and an outcome for each file.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "libmicc/index/index_builder.h"
#include "libmicc/library/digest.h"
#include "libmicc/vocabulary/quantiser.h"

namespace micc {

struct FileOutcome {
  Status status = Status::kFailed;
  Retry retry = Retry::kNever;
  std::string cause = {};
  // These two only if isStored().
  FileStamp stamp = {};  // of the bytes that were read
  Digest digest = {};

  // Whether the segment has a video for the file. Videos are in the order of their files.
  bool isStored() const { return status < Status::kFailed; }
};

// Knows nothing of the catalogue, so that it can run anywhere. What is wrong with a file is in its
// outcome; an exception means that the task cannot go on, as when the disk is full.
class SegmentTask {
 public:
  // `memory` is for postings. The quantiser must outlive the task.
  SegmentTask(const std::string& segment_path, const IndexSettings& settings, const Quantiser& quantiser,
              size_t memory);

  FileOutcome add(const std::string& path, const Heartbeat& heartbeat);

  // Makes the segment appear, unless it would have no video.
  void finish();

 private:
  std::string segment_path_;
  IndexSettings settings_;
  const Quantiser& quantiser_;
  size_t memory_;
  std::optional<Output> output_;
  std::optional<IndexBuilder> builder_;
};

}  // namespace micc
