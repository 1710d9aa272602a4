// Decoding a video or still image into keyframes, as a player would show them.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "libmicc/video/sound_reader.h"
#include "libmicc/video/video.h"

namespace micc {

// Work on a keyframe is done by the thread that decoded it, beside other threads. What it returns is then
// called in order of time, by one thread at a time, with the glimpses since the keyframe before.
using KeyframeDelivery = std::function<void(std::vector<Glimpse>)>;
using KeyframeWork = std::function<KeyframeDelivery(Keyframe)>;

// Delivers at least one keyframe, or throws a FileError, as it does if `path` is not a regular file that
// holds a video or an image. A fault that may pass (an I/O error, a lack of memory) has its systemCode() set.
// `sound` hears the file in the same pass. A file that has only sound then gives no keyframe, and no error.
VideoFacts readKeyframes(const std::string& path, const KeyframeOptions& options, const KeyframeWork& work,
                         const Heartbeat& heartbeat = {}, const Thinning& thinning = {},
                         SoundListener* sound = nullptr);

// The same with a keyframe only every 8 to 20 s on average, and without reading the rest. The facts may lack
// the bit rate, and damage may go unseen.
VideoFacts readSparseKeyframes(const std::string& path, int area, const KeyframeWork& work,
                               const Heartbeat& heartbeat = {});

}  // namespace micc
