#include "libmicc/exchange/import.h"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <limits>
#include <memory>

#include "libmicc/features/feature_stream.h"
#include "libmicc/io/error.h"
#include "libmicc/vocabulary/vocabulary_proto.h"

namespace micc {
namespace {

// More rows become several frames. At the largest dimension, a record then has 128 MB.
constexpr size_t kImportedFrameRows = size_t{1} << 15;

// Opens files one at a time, as often as needed, and pipes once.
class MatrixFiles {
 public:
  MatrixFiles(const std::vector<std::string>& paths, std::optional<MatrixFormat> format)
      : paths_(paths), format_(format), kept_(paths.size()) {}

  std::shared_ptr<MatrixReader> open(size_t number) {
    if (kept_[number]) return kept_[number];
    auto reader = std::make_shared<MatrixReader>(paths_[number], format_);
    std::error_code unknown;
    if (paths_[number] == "-" || !std::filesystem::is_regular_file(paths_[number], unknown))
      kept_[number] = reader;
    return reader;
  }

  void forEach(const std::function<void(const std::string& path, MatrixReader&)>& use) {
    for (size_t number = 0; number < paths_.size(); ++number) use(paths_[number], *open(number));
  }

 private:
  const std::vector<std::string>& paths_;
  std::optional<MatrixFormat> format_;
  std::vector<std::shared_ptr<MatrixReader>> kept_;
};

ByteScale scaleOfValues(MatrixFiles& files) {
  double low = std::numeric_limits<double>::infinity();
  double high = -low;
  bool whole = true;
  files.forEach([&](const std::string&, MatrixReader& reader) {
    for (size_t row = 0; row < reader.rows(); ++row) {
      for (const double value : reader.row(row)) {
        low = std::min(low, value);
        high = std::max(high, value);
        whole = whole && value == std::floor(value);
      }
    }
  });
  if (whole && low >= 0 && high <= UINT8_MAX) return {};
  return scaleSpanning(low, high);
}

FeatureSettings settingsOfFile(const std::string& path) {
  RecordReader source(path, proto::KIND_UNKNOWN);
  if (source.header().kind() == proto::KIND_VOCABULARY) return readVocabulary(source).settings;
  if (source.header().kind() != proto::KIND_FEATURES) source.fail("--like needs features or a vocabulary");
  return FeatureReader(source).settings();
}

class Importer {
 public:
  Importer(const std::vector<std::string>& paths, const ImportOptions& options)
      : options_(options), files_(paths, options.format) {
    settings_ = !options.like.empty()
                    ? settingsOfFile(options.like)
                    : FeatureSettings{
                          .keyframes = {.area = 0},
                          .features = {Detector::kImported, DescriptorKind::kImported, kImportedFrameRows},
                          .dimension = static_cast<int>(files_.open(0)->dimension()),
                          .scale = options.scale ? *options.scale : scaleOfValues(files_)};
  }

  void writeFeatures(Output& output) {
    FeatureWriter writer(output, settings_);
    files_.forEach([&](const std::string& path, MatrixReader& reader) {
      const Size size = pictureOf(reader);
      const std::vector<Keypoint>& keypoints = reader.keypoints();
      writer.beginVideo(path);
      FrameFeatures frame{.width = size.width, .height = size.height, .features = {}, .thumbnail = {}};
      for (size_t begin = 0; begin < reader.rows(); begin += kImportedFrameRows, ++frame.time) {
        const size_t end = std::min(reader.rows(), begin + kImportedFrameRows);
        frame.features.descriptors.clear();
        quantise(reader, begin, end, frame.features.descriptors);
        if (!keypoints.empty())
          frame.features.keypoints.assign(keypoints.begin() + begin, keypoints.begin() + end);
        writer.write(frame);
      }
      VideoFacts facts;
      facts.width = size.width;
      facts.height = size.height;
      facts.still = frame.time <= 1;
      facts.duration = facts.still ? 0 : frame.time;
      writer.endVideo(facts);
    });
    writer.finish();
  }

  void writeCentroids(Output& output) {
    Vocabulary vocabulary{{.settings = settings_}};
    files_.forEach([&](const std::string&, MatrixReader& reader) {
      vocabulary.centroid_count += reader.rows();
      if (const std::string fault = vocabulary.fault(); !fault.empty()) throw FileError(reader.name(), fault);
      quantise(reader, 0, reader.rows(), vocabulary.centroids);
    });
    writeVocabulary(vocabulary, output);
  }

  uint64_t clipped() const { return clipped_; }

 private:
  Size pictureOf(const MatrixReader& reader) const {
    Size size = options_.picture;
    if (size.width > 0) return size;
    for (const Keypoint& point : reader.keypoints()) {
      size.width = std::max({size.width, 1, static_cast<int>(point.x + 1.5F)});
      size.height = std::max({size.height, 1, static_cast<int>(point.y + 1.5F)});
    }
    return size;
  }

  void quantise(MatrixReader& reader, size_t begin, size_t end, std::vector<uint8_t>& bytes) {
    if (reader.dimension() != static_cast<size_t>(settings_.dimension)) {
      throw FileError(reader.name(), fmt::format("it has {} dimensions, but {} are needed",
                                                 reader.dimension(), settings_.dimension));
    }
    const ByteScale scale = settings_.scale;
    for (size_t row = begin; row < end; ++row) {
      for (const double value : reader.row(row)) {
        const double level = scale.levelOf(value);
        bytes.push_back(static_cast<uint8_t>(std::clamp<double>(level, 0, UINT8_MAX)));
        if (level == bytes.back()) continue;
        ++clipped_;
        if (options_.clip) continue;
        throw FileError(reader.name(),
                        fmt::format("row {} holds {:g}, outside the range {:g} to {:g}; --clip allows that",
                                    row + 1, value, scale.valueOf(0), scale.valueOf(UINT8_MAX)));
      }
    }
  }

  const ImportOptions& options_;
  MatrixFiles files_;
  FeatureSettings settings_;
  uint64_t clipped_ = 0;
};

}  // namespace

ByteScale scaleSpanning(double low, double high) {
  const double step = (high - low) / UINT8_MAX;
  return {low, step > 0 ? step : 1};
}

void importMatrices(const std::vector<std::string>& paths, const ImportOptions& options, Output& output) {
  if (paths.empty()) throw UsageError("no files were named");
  Importer importer(paths, options);
  options.centroids ? importer.writeCentroids(output) : importer.writeFeatures(output);
  if (importer.clipped() > 0) report(fmt::format("values clipped to the range: {}", importer.clipped()));
}

}  // namespace micc
