#include "libmicc/index/index_features.h"

#include <optional>

#include <map>
#include <utility>
#include "libmicc/features/feature_stream.h"
#include "libmicc/index/index_builder.h"
#include "libmicc/io/error.h"
#include "libmicc/io/progress.h"
#include "libmicc/sound/fingerprint_stream.h"
#include "libmicc/vocabulary/batches.h"

namespace micc {
namespace {

// A file's fingerprint may come before or after its features, and is joined to them by its path.
class StreamIndexer {
 public:
  StreamIndexer(const Vocabulary& vocabulary, const Quantiser& quantiser, const CodingOptions& coding,
                size_t memory, Output& output)
      : vocabulary_(vocabulary), quantiser_(quantiser), coding_(coding), memory_(memory), output_(output) {}

  void addFeatures(RecordReader& source) {
    FeatureReader reader(source);
    requireComparable(reader.name(), reader.settings(), vocabulary_.settings);
    IndexBuilder& index = builder(reader.settings());
    while (std::optional<std::string> name = reader.nextVideo()) {
      VideoCoder coder(quantiser_, reader.settings().keyframes.interval, coding_);
      for (; const std::optional<FrameFeatures> frame = reader.nextFrame(); progress_.advance())
        coder.add(*frame);
      const CodedVideo video = coder.finish(std::move(*name), reader.facts());
      reportUnusablePicture(video.entry);
      unheard_.emplace(video.entry.path, index.add(video));
    }
  }

  void addFingerprints(RecordReader& source) {
    while (std::optional<FingerprintedFile> file = readFingerprint(source)) {
      const Spool chunks = std::exchange(file->sound.records.chunks, Spool());
      for (size_t number = 0; number < chunks.size(); ++number) chunks_.append(chunks.at(number));
      waiting_.push_back(std::move(*file));
    }
  }

  void finish() {
    IndexBuilder& index = builder(vocabulary_.settings);
    for (size_t next = 0; FingerprintedFile & file : waiting_) {
      Fingerprint sound = std::move(file.sound);
      for (size_t left = sound.outline.chunks(); left > 0; --left)
        sound.records.chunks.append(chunks_.at(next++));
      const auto video = unheard_.lower_bound(file.path);
      const bool has_features = video != unheard_.end() && video->first == file.path;
      index.addSound(has_features
                         ? unheard_.extract(video).mapped()
                         : index.add({{file.path, file.facts, {}, {}, {}}, Spool(), KeyframePostings()}),
                     sound);
    }
    index.finish();
  }

 private:
  // The first features give the index its settings.
  IndexBuilder& builder(const FeatureSettings& settings) {
    return builder_ ? *builder_
                    : builder_.emplace(output_, IndexSettings{settings, vocabulary_.identity()}, memory_);
  }

  const Vocabulary& vocabulary_;
  const Quantiser& quantiser_;
  CodingOptions coding_;
  size_t memory_;
  Output& output_;
  std::optional<IndexBuilder> builder_;
  std::multimap<std::string, uint32_t> unheard_;
  Progress progress_{"keyframes", 0};
  std::vector<FingerprintedFile> waiting_;  // without their chunks
  Spool chunks_;
};

}  // namespace

void indexFeatures(const std::vector<std::string>& paths, const Vocabulary& vocabulary,
                   const DeviceOptions& device, const CodingOptions& coding, size_t posting_memory,
                   Output& output) {
  const Quantiser quantiser(vocabulary, device, estimateDescriptors(paths, kSiftDimension));
  StreamIndexer indexer(vocabulary, quantiser, coding, posting_memory, output);
  forEachStream(paths, [&](RecordReader& source) {
    if (source.header().kind() == proto::KIND_FINGERPRINTS) return indexer.addFingerprints(source);
    source.requireKind(proto::KIND_FEATURES);
    indexer.addFeatures(source);
  });
  indexer.finish();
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
