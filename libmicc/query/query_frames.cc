#include "libmicc/query/query_frames.h"

#include <algorithm>

namespace micc {
namespace {

// Seconds from which a query has evidence to spare, and keeps half of its thumbnails: 200 MB an hour.
constexpr double kLongQuery = 120;
// A query's features take no space, and an inset has to share them with what surrounds it.
constexpr double kExtraFeatures = 1.6;
// The first seconds are described twice as often, since a short query has few chances to match.
constexpr double kShortQuery = 4;

// Which of a query's many frames are described, and which only give a thumbnail.
class FrameChooser {
 public:
  explicit FrameChooser(double interval) : interval_(std::min(interval, 1.0)) {}

  Thinning::Use operator()(double time) {
    if (time > kLongQuery && time - previous_ < 1.5 * kThumbnailInterval) return Thinning::Use::kNone;
    previous_ = time;
    if (time < due_ - kThumbnailInterval / 2) return Thinning::Use::kReduced;
    due_ = std::max(due_, time - kThumbnailInterval) + interval_ / (time < kShortQuery ? 2 : 1);
    return Thinning::Use::kWhole;
  }

 private:
  double interval_;
  double previous_ = 0;
  double due_ = 0;
};

}  // namespace

KeyframeOptions queryKeyframes(const FeatureSettings& settings) {
  return {std::min(settings.keyframes.interval, kThumbnailInterval), settings.keyframes.area};
}

Thinning queryThinning(const FeatureSettings& settings) {
  return {FrameChooser(settings.keyframes.interval), kQueryThumbnailArea};
}

FeatureOptions queryFeatures(const FeatureSettings& settings) {
  FeatureOptions features = settings.features;
  features.max_features = std::min(kMostFeatures, static_cast<int>(features.max_features * kExtraFeatures));
  return features;
}

FrameFeatures describeQueryFrame(const Keyframe& keyframe, const FeatureOptions& features) {
  const Image& picture = keyframe.picture;
  if (keyframe.reduced) return {keyframe.time, picture.width, picture.height, {}, picture};
  return {keyframe.time, picture.width, picture.height, extractFeatures(picture, features),
          shrink(picture, kQueryThumbnailArea)};
}

}  // namespace micc
