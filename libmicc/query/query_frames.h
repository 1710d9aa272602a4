// Which frames of a query are used, and what is taken from each. The same for a file and for a live stream.
#pragma once

#include "libmicc/features/feature_settings.h"

namespace micc {

constexpr double kThumbnailInterval = 1.0 / 12;
// Enough to check a copy that fills a third of the query's width against a stored thumbnail.
constexpr int kQueryThumbnailArea = 128 * 72;

// `settings` are those of the index, here and below.
KeyframeOptions queryKeyframes(const FeatureSettings& settings);
// Has most of those frames give only a thumbnail. It serves one video.
Thinning queryThinning(const FeatureSettings& settings);
FeatureOptions queryFeatures(const FeatureSettings& settings);

FrameFeatures describeQueryFrame(const Keyframe& keyframe, const FeatureOptions& features);

}  // namespace micc
