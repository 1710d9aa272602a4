// Writing an index file from parts that come in the file's own order.
#pragma once

#include <memory>
#include <span>
#include <string>

#include "libmicc/index/index.h"
#include "libmicc/io/file.h"

namespace micc {

class IndexWriter {
 public:
  IndexWriter(Output& output, const IndexSettings& settings);
  ~IndexWriter();

  // Returns the number that the video's first keyframe has in the index. FileError past kMaxKeyframes.
  uint32_t addVideo(const VideoEntry& entry, const Spool& thumbnail_chunks);
  // The same for a video of another index.
  uint32_t copyVideo(const Index& index, uint32_t number, bool without_path);

  // Merges the postings of all the videos into the file, and ends it. The caller then commits the output.
  void finish(const std::vector<PostingRun>& runs);

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace micc
