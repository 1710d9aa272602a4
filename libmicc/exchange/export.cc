#include "libmicc/exchange/export.h"

#include <fmt/core.h>
#include <png.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <numbers>

#include "libmicc/features/feature_stream.h"
#include "libmicc/io/table.h"
#include "libmicc/video/keyframe_stream.h"
#include "libmicc/vocabulary/vocabulary_proto.h"

namespace micc {
namespace {

// Ellipses are drawn this many scales wide, which is about where a blob's edge shows.
constexpr float kDrawnScales = 2;
constexpr std::array<uint8_t, 3> kDrawnColour = {255, 230, 0};

// A folder with a file for each keyframe. It is filled under another name until commit().
class KeyframeFolder {
 public:
  explicit KeyframeFolder(const std::string& path)
      : target_((std::filesystem::weakly_canonical(std::filesystem::absolute(path)) / "").parent_path()),
        unfinished_(fmt::format("{}.unfinished-{}", target_.string(), getpid())) {
    namespace fs = std::filesystem;
    if (fs::exists(target_) && !(fs::is_directory(target_) && fs::is_empty(target_))) {
      throw FileError(path, "exists, and is not an empty folder");
    }
    if (mkdir(unfinished_.c_str(), 0777) != 0) throw FileError::fromErrno(path, "cannot create");
  }
  KeyframeFolder(const KeyframeFolder&) = delete;
  KeyframeFolder& operator=(const KeyframeFolder&) = delete;
  ~KeyframeFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(unfinished_, ignored);
  }

  void add(const std::string& video, double time, std::string_view extension,
           const std::function<void(Output&)>& write) {
    const std::string name = fmt::format("{:06}.{}", rows_.size(), extension);
    rows_.push_back({name, video, Decimal{time, 3}});
    Output file(unfinished_ / name);
    write(file);
    file.commit();
  }

  void commit() {
    Output list(unfinished_ / "keyframes.tsv");
    TableWriter table(list, TableFormat::kTsv, {"file", "path", "time"});
    for (const std::vector<Cell>& row : rows_) table.row(row);
    list.commit();
    if (rename(unfinished_.c_str(), target_.c_str()) != 0)
      throw FileError::fromErrno(target_.string(), "cannot create");
  }

 private:
  std::filesystem::path target_;
  std::filesystem::path unfinished_;
  std::vector<std::vector<Cell>> rows_;
};

// RGB: the picture with each keypoint's ellipse, and a radius along its orientation.
std::vector<uint8_t> drawKeypoints(const Image& picture, const std::vector<Keypoint>& keypoints) {
  std::vector<uint8_t> colours;
  for (const uint8_t grey : picture.pixels) colours.insert(colours.end(), kDrawnColour.size(), grey);
  for (const Keypoint& point : keypoints) {
    const auto plot = [&](double u, double v) {
      const double x = std::rint(point.x + kDrawnScales * (point.a11 * u + point.a12 * v));
      const double y = std::rint(point.y + kDrawnScales * (point.a21 * u + point.a22 * v));
      if (x < 0 || y < 0 || x >= picture.width || y >= picture.height) return;
      std::ranges::copy(kDrawnColour,
                        &colours[static_cast<size_t>(y * picture.width + x) * kDrawnColour.size()]);
    };
    const double reach =
        kDrawnScales * std::hypot(std::hypot(point.a11, point.a12), std::hypot(point.a21, point.a22));
    const int steps =
        static_cast<int>(2 * std::numbers::pi * std::min<double>(reach, picture.width + picture.height)) + 1;
    for (int step = 0; step < steps; ++step) {
      const double share = static_cast<double>(step) / steps;
      plot(std::cos(2 * std::numbers::pi * share), std::sin(2 * std::numbers::pi * share));
      plot(share, 0);
    }
  }
  return colours;
}

void writePng(Size size, uint32_t format, const std::vector<uint8_t>& samples, Output& output) {
  png_image image{};
  image.version = PNG_IMAGE_VERSION;
  image.width = size.width;
  image.height = size.height;
  image.format = format;
  png_alloc_size_t length = PNG_IMAGE_PNG_SIZE_MAX(image);
  std::string bytes(length, '\0');
  if (png_image_write_to_memory(&image, bytes.data(), &length, 0, samples.data(), 0, nullptr) == 0) {
    throw FileError(output.name(), image.message);
  }
  output.write({bytes.data(), length});
}

template <typename Reader, typename Use>
void forEachFrameOf(Reader& reader, Use use) {
  while (const std::optional<std::string> path = reader.nextVideo()) {
    while (const auto frame = reader.nextFrame()) use(*path, *frame);
  }
}

// Finds the features of keyframes that come in the same order as they do, though some may be left out.
class FeatureFollower {
 public:
  explicit FeatureFollower(const std::string& path) : reader_(path) {}

  std::vector<Keypoint> keypointsOf(const std::string& path, const Keyframe& keyframe) {
    do {
      while (std::optional<FrameFeatures> frame = path_ == path ? reader_.nextFrame() : std::nullopt) {
        if (frame->time == keyframe.time && frame->width == keyframe.picture.width)
          return std::move(frame->features.keypoints);
      }
    } while ((path_ = reader_.nextVideo()));
    throw FileError(reader_.name(), fmt::format("not made from these keyframes: it lacks {} at {:.3f} s",
                                                path, keyframe.time));
  }

  // Checks the rest of the file.
  void finish() {
    while (reader_.nextVideo()) {
    }
  }

 private:
  FeatureReader reader_;
  std::optional<std::string> path_;
};

}  // namespace

void exportMatrix(const std::vector<std::string>& paths, MatrixFormat format, Output& output) {
  std::optional<MatrixWriter> writer;
  FeatureSettings first;
  const auto writerFor = [&](const RecordReader& source, FeatureSettings settings,
                             size_t dimension) -> MatrixWriter& {
    settings.dimension = static_cast<int>(dimension);
    if (!writer) first = settings;
    requireComparable(source.name(), settings, first);
    return writer ? *writer : writer.emplace(output, format, dimension, settings.scale);
  };
  forEachStream(paths, [&](RecordReader& source) {
    const proto::Kind kind = source.header().kind();
    if (kind == proto::KIND_VOCABULARY) {
      const Vocabulary vocabulary = readVocabularyStream(source);
      writerFor(source, vocabulary.settings, vocabulary.rowDimension()).write(vocabulary.centroids, {});
    } else if (kind == proto::KIND_FEATURES) {
      FeatureReader reader(source);
      MatrixWriter& rows = writerFor(source, reader.settings(), reader.settings().dimension);
      forEachFrameOf(reader, [&](const std::string&, const FrameFeatures& frame) {
        rows.write(frame.features.descriptors, frame.features.keypoints);
      });
    } else {
      source.fail(
          fmt::format("wrong kind of file: expected features or vocabulary, found {}", kindName(kind)));
    }
  });
  if (!writer) throw UsageError("no files were named");
  writer->finish();
}

void exportKeyframeMatrices(const std::vector<std::string>& features, MatrixFormat format,
                            const std::string& folder) {
  const char* extension = std::array{"fvecs", "bvecs", "npy", "txt"}[static_cast<int>(format)];
  KeyframeFolder files(folder);
  for (const std::string& input : features) {
    FeatureReader reader(input);
    forEachFrameOf(reader, [&](const std::string& path, const FrameFeatures& frame) {
      files.add(path, frame.time, extension, [&](Output& file) {
        MatrixWriter writer(file, format, reader.settings().dimension, reader.settings().scale);
        writer.write(frame.features.descriptors, frame.features.keypoints);
        writer.finish();
      });
    });
  }
  files.commit();
}

void exportPictures(const std::vector<std::string>& keyframes, const std::string& features,
                    const std::string& folder) {
  std::optional<FeatureFollower> follower;
  if (!features.empty()) follower.emplace(features);
  KeyframeFolder files(folder);
  for (const std::string& input : keyframes) {
    KeyframeReader reader(input);
    forEachFrameOf(reader, [&](const std::string& path, const Keyframe& frame) {
      const Image& picture = frame.picture;
      files.add(path, frame.time, "png", [&](Output& file) {
        writePng({picture.width, picture.height}, follower ? PNG_FORMAT_RGB : PNG_FORMAT_GRAY,
                 follower ? drawKeypoints(picture, follower->keypointsOf(path, frame)) : picture.pixels,
                 file);
      });
    });
  }
  if (follower) follower->finish();
  files.commit();
}

}  // namespace micc
