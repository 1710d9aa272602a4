// Decoding a file and coding it for an index, without the pipes between the tools.
#pragma once

#include <functional>
#include <string>

#include "libmicc/features/feature_settings.h"
#include "libmicc/index/coded_video.h"
#include "libmicc/vocabulary/quantiser.h"

namespace micc {

// Gives what `micc-keyframes | micc-sift | micc-ifi` would store. Spare cores share the work. `heartbeat`
// is called whenever there has been progress. Throws what readKeyframes() throws.
CodedVideo codeFile(const std::string& path, const FeatureSettings& settings, const Quantiser& quantiser,
                    const std::function<void()>& heartbeat = {});

}  // namespace micc
