// Writing an index file from parts that come in the file's own order.
#pragma once

#include <memory>
#include <span>
#include <string>

#include <functional>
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

  // After all videos, and in their order. Returns the number of the video's first slice.
  uint32_t addSound(uint32_t video, const SoundOutline& outline,
                    const std::function<std::string(size_t)>& chunkAt);

  // Merges the postings of all the videos into the file, and ends it. The caller then commits the output.
  void finish(const std::vector<PostingRun>& runs, const std::vector<PostingRun>& sound_runs = {});

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace micc
