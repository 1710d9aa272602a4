#include "libmicc/search/query_file.h"

#include "libmicc/video/read_keyframes.h"

namespace micc {
namespace {

constexpr double kThumbnailInterval = 1.0 / 12;
// Seconds from which a query has evidence to spare, and keeps half of its thumbnails: 200 MB an hour.
constexpr double kLongQuery = 120;
// Enough to check a copy that fills a third of the query's width against a stored thumbnail.
constexpr int kQueryThumbnailArea = 128 * 72;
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

Query decodeQuery(const std::string& path, const FeatureSettings& settings, const Quantiser& quantiser,
                  const CodingOptions& coding) {
  const double interval = settings.keyframes.interval;
  QueryBuilder builder(quantiser, kThumbnailInterval, coding);
  FeatureOptions features = settings.features;
  features.max_features = std::min(kMostFeatures, static_cast<int>(features.max_features * kExtraFeatures));
  const KeyframeWork describe = [&](const Keyframe& keyframe) -> KeyframeDelivery {
    const Image& picture = keyframe.picture;
    FrameFeatures frame{keyframe.time, picture.width, picture.height,
                        keyframe.reduced ? Features() : extractFeatures(picture, features),
                        keyframe.reduced ? picture : shrink(picture, kQueryThumbnailArea)};
    return
        [&, frame = std::move(frame)](const std::vector<Glimpse>&) mutable { builder.add(std::move(frame)); };
  };
  return builder.finish(
      path, readKeyframes(path, {std::min(interval, kThumbnailInterval), settings.keyframes.area}, describe,
                          {}, {FrameChooser(interval), kQueryThumbnailArea}));
}

}  // namespace micc
