#include "tests/unit/vocabulary/fixtures.h"
#include "libmicc/features/feature_stream.h"

#include <algorithm>

namespace micc {

std::vector<uint8_t> clusteredDescriptors(size_t count, size_t clusters, uint32_t seed, size_t dimension) {
  std::mt19937 random(0);
  const std::vector<uint8_t> centres = randomBytes(clusters * dimension, random);
  random.seed(seed);
  std::vector<uint8_t> descriptors = randomBytes(count * dimension, random);
  uint8_t* byte = descriptors.data();
  for (size_t i = 0; i < count; ++i) {
    const uint8_t* centre = &centres[random() % clusters * dimension];
    for (size_t j = 0; j < dimension; ++j, ++byte) *byte = (3 * centre[j] + *byte) / 4;
  }
  return descriptors;
}

std::vector<uint8_t> mirroredDescriptors(const std::vector<uint8_t>& descriptors) {
  std::vector<uint8_t> mirrored(descriptors.size());
  for (size_t row = 0; row < descriptors.size(); row += kSiftDimension) {
    for (int i = 0; i < kSiftDimension; ++i) mirrored[row + mirroredIndex(i)] = descriptors[row + i];
  }
  return mirrored;
}

std::string Workshop::write(const std::function<void(Output&)>& step) {
  std::string path = folder_ / ("file" + std::to_string(files_++));
  // Committing a named file waits for the disk, which would be most of these tests' time.
  const ScratchFile scratch;
  Output output(scratch.path());
  step(output);
  output.commit();
  writeFile(path, readFile(scratch.path()));
  return path;
}

std::string Workshop::features(ByteRows descriptors, FeatureSettings settings) {
  constexpr size_t kFrameRows = 300;
  settings.dimension = static_cast<int>(descriptors.dimension);
  return write([&](Output& output) {
    FeatureWriter writer(output, settings);
    writer.beginVideo("made up");
    for (size_t begin = 0; begin < descriptors.count(); begin += kFrameRows) {
      const ByteRows rows = descriptors.slice(begin, std::min(begin + kFrameRows, descriptors.count()));
      FrameFeatures frame;
      frame.features.descriptors.assign(rows.bytes.begin(), rows.bytes.end());
      writer.write(frame);
    }
    writer.endVideo({});
    writer.finish();
  });
}

Workshop::Paths Workshop::splits(ByteRows descriptors, size_t count) {
  std::vector<std::vector<uint8_t>> dealt(count);
  for (size_t i = descriptors.count(); i-- > 0;) {
    dealt[i % count].insert(dealt[i % count].end(), descriptors.row(i), descriptors.row(i + 1));
  }
  Paths paths;
  for (const std::vector<uint8_t>& bytes : dealt) paths.push_back(features({bytes, descriptors.dimension}));
  return paths;
}

std::string Workshop::save(const Vocabulary& vocabulary) {
  return write([&](Output& output) { writeVocabulary(vocabulary, output); });
}

std::string Workshop::sums(const std::string& features, const MapOptions& options) {
  return write([&](Output& output) { mapKmeans({features}, options, output); });
}

std::string Workshop::centroids(const Paths& partials, const ReduceOptions& options) {
  return write([&](Output& output) { reduceKmeans(partials, options, output); });
}

std::string Workshop::samples(const std::string& features, const MapOptions& options) {
  return write([&](Output& output) { mapEmbedding({features}, options, output); });
}

std::string Workshop::medians(const Paths& partials, const ReduceOptions& options) {
  return write([&](Output& output) { reduceEmbedding(partials, options, output); });
}

std::string Workshop::round(const std::string& vocabulary, const Paths& features) {
  Paths partials;
  for (const std::string& path : features) partials.push_back(sums(path, {vocabulary}));
  return centroids(partials);
}

std::string Workshop::embed(const std::string& vocabulary, const Paths& features) {
  Paths partials;
  for (const std::string& path : features) partials.push_back(samples(path, {vocabulary}));
  return medians(partials);
}

std::string Workshop::train(const Paths& features, const InitOptions& options, int rounds) {
  std::string vocabulary = init(features, options);
  for (int i = 0; i < rounds; ++i) vocabulary = round(vocabulary, features);
  return embed(vocabulary, features);
}

}  // namespace micc
