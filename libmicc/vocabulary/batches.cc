#include "libmicc/vocabulary/batches.h"

#include <algorithm>
#include <atomic>
#include <filesystem>
#include <future>
#include <tuple>
#include <utility>

#include "libmicc/features/feature_stream.h"
#include "libmicc/io/hash.h"
#include "libmicc/io/parallel.h"
#include "libmicc/io/progress.h"

namespace micc {
namespace {

// Enough to fill a GPU for some milliseconds.
constexpr size_t kBatchDescriptors = size_t{1} << 17;
constexpr size_t kHashesPerTask = size_t{1} << 14;

// About a megabyte.
constexpr size_t kFramesPerTask = 16;

// What a descriptor takes in a file, with its keypoint and its share of a thumbnail.
size_t fileBytesEach(size_t dimension) {
  return dimension + sizeof(Keypoint) + kThumbnailArea / FeatureOptions{}.max_features;
}

struct BatchBuffer {
  // Thread-safe, once `bytes` has room.
  void append(const FrameFeatures& frame) {
    const std::vector<uint8_t>& more = frame.features.descriptors;
    std::ranges::copy(more, bytes.data() + std::atomic_ref(size).fetch_add(more.size()));
  }
  void makeRoom(size_t more) { bytes.resize(std::max(bytes.size(), size + more)); }

  std::vector<uint8_t> bytes;
  size_t size = 0;
  FeatureSettings settings;
};

// One thread cannot decode as fast as a GPU searches. So this one only finds the frames, and several decode.
class DescriptorSource {
 public:
  DescriptorSource(std::span<const std::string> paths, const std::optional<FeatureSettings>& wanted)
      : paths_(paths), settings_(wanted) {}

  // Leaves `buffer` empty at the end of the last file.
  void fill(BatchBuffer& buffer) {
    buffer.size = 0;
    while (buffer.size == 0 && (reader_ || !paths_.empty())) {
      while (step(buffer) &&
             buffer.size + found_bytes_ < kBatchDescriptors * fileBytesEach(settings_->dimension)) {
      }
      decodeFound(buffer);
    }
  }

  const std::optional<FeatureSettings>& settings() const { return settings_; }

 private:
  // Moves on by a frame, a video or a file. Returns false at the end of the last file.
  bool step(BatchBuffer& buffer) {
    if (!reader_) {
      if (paths_.empty()) return false;
      reader_ = std::make_unique<FeatureReader>(paths_.front());
      paths_ = paths_.subspan(1);
      noteSettings();
    } else if (const std::optional<Extent> extent = reader_->passOverFrame()) {
      buffer.settings = reader_->settings();
      found_.push_back(*extent);
      found_bytes_ += extent->size;
    } else if (const std::optional<FrameFeatures> frame = reader_->nextFrame()) {
      buffer.settings = reader_->settings();
      buffer.makeRoom(frame->features.descriptors.size());
      buffer.append(*frame);
    } else if (reader_->nextVideo()) {
      noteSettings();
    } else {
      decodeFound(buffer);
      reader_.reset();
    }
    return true;
  }

  void decodeFound(BatchBuffer& buffer) {
    buffer.makeRoom(std::exchange(found_bytes_, 0));
    parallelFor(found_.size(), kFramesPerTask, [&](size_t begin, size_t end) {
      for (size_t i = begin; i < end; ++i) buffer.append(reader_->frameAt(found_[i], *settings_));
    });
    found_.clear();
  }

  void noteSettings() {
    const FeatureSettings& found = reader_->settings();
    const auto rank = [](const FeatureSettings& settings) {
      return std::tuple(settings.keyframes.interval, settings.keyframes.area, settings.features.max_features);
    };
    if (settings_) requireComparable(reader_->name(), found, *settings_);
    if (!settings_ || rank(found) > rank(*settings_)) settings_ = found;
  }

  std::span<const std::string> paths_;
  std::optional<FeatureSettings> settings_;
  std::unique_ptr<FeatureReader> reader_;
  std::vector<Extent> found_;  // frames of reader_ that have yet to be decoded
  size_t found_bytes_ = 0;
};

}  // namespace

BatchTotals forEachBatch(const std::vector<std::string>& paths, const std::optional<FeatureSettings>& wanted,
                         const std::function<void(const FeatureBatch&)>& use) {
  DescriptorSource source(paths, wanted);
  BatchBuffer current;
  BatchBuffer next;
  std::vector<uint64_t> hashes;
  Tally tally;
  source.fill(current);
  Progress progress("descriptors",
                    static_cast<double>(estimateDescriptors(paths, current.settings.dimension)));
  while (current.size > 0) {
    // Not pipeline(): its waiting threads would keep the cores from the parallel loops inside use().
    auto reading = std::async(threadCount() > 1 ? std::launch::async : std::launch::deferred,
                              [&] { source.fill(next); });
    const ByteRows descriptors{{current.bytes.data(), current.size},
                               static_cast<size_t>(current.settings.dimension)};
    hashes.resize(descriptors.count());
    parallelFor(hashes.size(), kHashesPerTask, [&](size_t begin, size_t end) {
      for (size_t i = begin; i < end; ++i) hashes[i] = hashBytes(asBytes(descriptors.slice(i, i + 1).bytes));
    });
    for (const uint64_t hash : hashes) tally += {1, hash};
    use({descriptors, hashes, current.settings});
    progress.advance(static_cast<double>(hashes.size()));
    reading.get();
    std::swap(current, next);
  }
  return {tally, source.settings()};
}

uint64_t estimateDescriptors(const std::vector<std::string>& paths, size_t dimension) {
  uint64_t bytes = 0;
  for (const std::string& path : paths) {
    std::error_code unknown;
    bytes += std::filesystem::file_size(path == "-" ? "/dev/stdin" : path, unknown);
    if (unknown) return 0;
  }
  return bytes / fileBytesEach(dimension);
}

}  // namespace micc
