// Keyframes of a live stream, each within a few frames of its arrival. readKeyframes() holds whole groups of
// pictures to plan its work, and those can last ten seconds.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "libmicc/video/byte_source.h"
#include "libmicc/video/video.h"

namespace micc {

struct LiveFrames {
  std::vector<Keyframe> frames;  // later than all before them; there may be none
  double end = 0;                // of all that has been read, some of which is still in the decoder
  bool doubtful = false;         // bytes were lost or changed since the last entry, so pictures may be wrong
  std::optional<double> damage = {};  // when a frame did not decode cleanly
};

// Reads the first picture track until the source ends. Throws FileError.
void readLiveFrames(std::shared_ptr<ByteSource> source, const KeyframeOptions& options,
                    const Thinning& thinning, const Heartbeat& heartbeat,
                    const std::function<void(LiveFrames)>& take);

}  // namespace micc
