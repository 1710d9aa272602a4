#include "libmicc/features/describe_streams.h"

#include <memory>
#include <optional>
#include <variant>

#include "libmicc/features/feature_stream.h"
#include "libmicc/features/surf.h"
#include "libmicc/io/error.h"
#include "libmicc/io/parallel.h"
#include "libmicc/io/progress.h"
#include "libmicc/video/keyframe_stream.h"

namespace micc {
namespace {

// A video's path, one of its frames before or after it is described, or its facts.
using StreamPart = std::variant<std::string, Keyframe, FrameFeatures, VideoFacts>;

// The parts of several files as one sequence, so that threads stay busy across short videos and stills.
class PartSource {
 public:
  explicit PartSource(const std::vector<std::string>& paths) : paths_(paths) {
    if (openNext()) options_ = reader_->settings();
  }

  const KeyframeOptions& options() const { return options_; }

  std::optional<StreamPart> next() {
    if (in_video_) {
      if (auto frame = reader_->nextFrame()) {
        if (frame->picture.pixels.size() > kMostPixelsToDescribe)
          throw FileError(reader_->name(), kTooLargeToDescribe);
        return std::move(*frame);
      }
      in_video_ = false;
      return reader_->facts();
    }
    for (; reader_; openNext()) {
      auto path = reader_->nextVideo();
      if (!path) continue;
      if (reader_->settings() != options_) {
        throw FileError(reader_->name(), "made with another interval or size than the keyframes before it");
      }
      in_video_ = true;
      return std::move(*path);
    }
    return std::nullopt;
  }

 private:
  bool openNext() {
    reader_ = opened_ < paths_.size() ? std::make_unique<KeyframeReader>(paths_[opened_++]) : nullptr;
    return reader_ != nullptr;
  }

  const std::vector<std::string>& paths_;
  size_t opened_ = 0;
  std::unique_ptr<KeyframeReader> reader_;
  KeyframeOptions options_;
  bool in_video_ = false;
};

}  // namespace

void describeStreams(const std::vector<std::string>& paths, const FeatureOptions& options, Output& output) {
  PartSource source(paths);
  FeatureSettings settings{.keyframes = source.options(), .features = options};
  if (options.detector == Detector::kSurf) {
    settings.features.descriptor = DescriptorKind::kSurf;
    settings.dimension = kSurfDimension;
    settings.scale = kSurfScale;
  }
  FeatureWriter writer(output, settings);
  // In a pipe, the stage before knows the total and draws the bar.
  std::optional<Progress> progress;
  if (paths != std::vector<std::string>{"-"}) progress.emplace("keyframes", 0);
  pipeline([&] { return source.next(); },
           [&](StreamPart part) {
             if (const auto* keyframe = std::get_if<Keyframe>(&part))
               part = describeKeyframe(*keyframe, options);
             return part;
           },
           [&](const StreamPart& part) {
             if (const auto* path = std::get_if<std::string>(&part)) writer.beginVideo(*path);
             if (const auto* frame = std::get_if<FrameFeatures>(&part)) writer.write(*frame);
             if (const auto* facts = std::get_if<VideoFacts>(&part)) writer.endVideo(*facts);
             if (progress && std::holds_alternative<FrameFeatures>(part)) progress->advance();
           });
  writer.finish();
}

}  // namespace micc
