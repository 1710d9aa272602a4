#include "libmicc/index/index_features.h"

#include <optional>

#include "libmicc/features/feature_stream.h"
#include "libmicc/index/index_builder.h"
#include "libmicc/io/error.h"
#include "libmicc/io/progress.h"
#include "libmicc/vocabulary/batches.h"

namespace micc {

void indexFeatures(const std::vector<std::string>& paths, const Vocabulary& vocabulary,
                   const DeviceOptions& device, const CodingOptions& coding, size_t posting_memory,
                   Output& output) {
  const Quantiser quantiser(vocabulary, device, estimateDescriptors(paths, kSiftDimension));
  std::optional<IndexBuilder> builder;
  Progress progress("keyframes", 0);
  for (const std::string& path : paths) {
    FeatureReader reader(path);
    requireComparable(reader.name(), reader.settings(), vocabulary.settings);
    if (!builder)
      builder.emplace(output, IndexSettings{reader.settings(), vocabulary.identity()}, posting_memory);
    while (std::optional<std::string> name = reader.nextVideo()) {
      requireComparable(reader.name(), reader.settings(), vocabulary.settings);
      VideoCoder coder(quantiser, reader.settings().keyframes.interval, coding);
      for (; const std::optional<FrameFeatures> frame = reader.nextFrame(); progress.advance())
        coder.add(*frame);
      const CodedVideo video = coder.finish(std::move(*name), reader.facts());
      reportUnusablePicture(video.entry);
      builder->add(video);
    }
  }
  if (!builder) builder.emplace(output, IndexSettings{vocabulary.settings, vocabulary.identity()});
  builder->finish();
}

std::string whyUnusable(const VideoEntry& entry) {
  return entry.hasUsablePicture()
             ? ""
             : "no usable picture: it is black, blank or colour bars, or has no keypoints";
}

void reportUnusablePicture(const VideoEntry& entry) {
  if (const std::string why = whyUnusable(entry); !why.empty()) report(entry.path + ": " + why);
}

}  // namespace micc
