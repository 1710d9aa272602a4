// Decoding a live stream in a worker. The tool reads the bytes and hands them on, so a worker that crashes
// costs a few frames.
#pragma once

#include <functional>
#include <optional>
#include <string>

#include "libmicc/index/coder_worker.h"
#include "libmicc/live/feed.h"
#include "libmicc/search/query.h"

namespace micc {

// A few frames. Times count from the start of the stream.
struct StreamPart {
  Query query;            // it has a thumbnail
  bool doubtful = false;  // see LiveFrames
  std::optional<double> damage = {};
};

class StreamDecoder {
 public:
  // As QueryDecoder. `name` is for messages.
  StreamDecoder(std::string name, const Vocabulary& vocabulary, const CoderSettings& settings,
                const WorkLimits& limits);

  // Decodes the feed's present piece. Returns the fault that has cut that short, if one has.
  std::optional<FileError> decodePiece(Feed& feed, const std::function<void(StreamPart)>& take);

  // Of all that has been read.
  double end() const { return end_; }

 private:
  std::string name_;
  WorkerPool pool_;
  double end_ = 0;
};

}  // namespace micc
