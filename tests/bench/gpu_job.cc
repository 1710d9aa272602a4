// MICC's side of gpu_race.py. RAW is a file of 128-byte descriptors and nothing else.
//
//   gpu_job unwrap FEATURES RAW   the descriptors of a features file
//   gpu_job wrap RAW FEATURES     a features file like micc-sift's, with keypoints and thumbnails
//   gpu_job time RAW WORDS        seconds for exact assignment, a k-means iteration and approximate
//                                 assignment, with the first WORDS rows as centroids
#include <algorithm>
#include <cstdio>

#include "cuda/node/timing.h"
#include "libmicc/device/gpu.h"
#include "libmicc/features/feature_stream.h"
#include "libmicc/io/error.h"
#include "libmicc/vocabulary/batches.h"
#include "libmicc/vocabulary/centroids.h"

namespace micc {
namespace {

ByteRows rawRows(std::string_view bytes) {
  return {{reinterpret_cast<const uint8_t*>(bytes.data()), bytes.size()}, kSiftDimension};
}

void unwrapFeatures(const std::string& features, const std::string& raw) {
  Output output(raw);
  forEachBatch({features}, std::nullopt,
               [&](const FeatureBatch& batch) { output.write(asBytes(batch.descriptors.bytes)); });
  output.commit();
}

void wrapRawRows(const std::string& raw, const std::string& features) {
  const MappedFile file(raw);
  const ByteRows rows = rawRows(file.bytes());
  Output output(features);
  FeatureWriter writer(output, {});
  writer.beginVideo(raw);
  FrameFeatures frame{
      .width = 640, .height = 360, .features = {}, .thumbnail = Image(128, kThumbnailArea / 128)};
  const size_t frame_rows = FeatureOptions{}.max_features;
  for (size_t first = 0; first < rows.count(); first += frame_rows, ++frame.time) {
    const ByteRows part = rows.slice(first, std::min(rows.count(), first + frame_rows));
    frame.features = {std::vector<Keypoint>(part.count()), {part.bytes.begin(), part.bytes.end()}};
    writer.write(frame);
  }
  writer.endVideo({});
  writer.finish();
  output.commit();
}

// Each starts from ordinary host memory, and includes allocation and sending the centroids. Only the driver
// is warm.
void timeGpuJob(const std::string& raw, size_t words) {
  const std::string bytes = Input(raw).readAll();
  const ByteRows rows = rawRows(bytes);
  const std::span<const uint8_t> centroids = rows.slice(0, words).bytes;
  Vocabulary vocabulary{{.settings = {}, .centroid_count = words}};
  vocabulary.centroids.assign(centroids.begin(), centroids.end());

  const auto open = [&] { return cudaGpus().open(0, vocabulary.codebook()); };
  std::vector<Neighbour> found(rows.count());
  const auto assign = [&] { open()->nearest(rows, 1, found); };
  const auto iterate = [&] {
    const auto assigner = open();
    assigner->accumulate(rows);
    meansOf(assigner->takeSums(), 0);
  };
  open();
  const double exact = medianSeconds(assign);
  const double iteration = medianSeconds(iterate);
  groupIntoCells(vocabulary);
  std::printf("%f %f %f\n", exact, iteration, medianSeconds(assign));
}

}  // namespace
}  // namespace micc

int main(int argc, char** argv) try {
  const std::string action = argc == 4 ? argv[1] : "";
  if (action == "unwrap") {
    micc::unwrapFeatures(argv[2], argv[3]);
  } else if (action == "wrap") {
    micc::wrapRawRows(argv[2], argv[3]);
  } else if (action == "time") {
    micc::timeGpuJob(argv[2], std::stoul(argv[3]));
  } else {
    throw micc::UsageError("usage: gpu_job unwrap FEATURES RAW | wrap RAW FEATURES | time RAW WORDS");
  }
} catch (const std::exception& error) {
  micc::report(error.what());
  return 1;
}
