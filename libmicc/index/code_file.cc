#include "libmicc/index/code_file.h"

#include "libmicc/index/video_coder.h"
#include "libmicc/video/read_keyframes.h"

namespace micc {

CodedVideo codeFile(const std::string& path, const FeatureSettings& settings, const Quantiser& quantiser,
                    const std::function<void()>& heartbeat) {
  VideoCoder coder(quantiser, settings.keyframes.interval);
  const KeyframeWork describe = [&](const Keyframe& keyframe) -> KeyframeDelivery {
    if (heartbeat) heartbeat();
    return [&, frame = describeKeyframe(keyframe, settings.features)](std::vector<Glimpse> glimpses) mutable {
      frame.glimpses = std::move(glimpses);
      coder.add(frame);
    };
  };
  return coder.finish(path, readKeyframes(path, settings.keyframes, describe, heartbeat));
}

}  // namespace micc
