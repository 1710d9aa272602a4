// A visual vocabulary and its file. docs/vocabulary.md describes both.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "libmicc/device/assigner.h"
#include "libmicc/features/feature_settings.h"
#include "libmicc/io/file.h"

namespace micc {

enum class Structure {
  // Centroid c stands for word 2c, and its mirror image for word 2c + 1.
  kFlat,
  // The centroids are half-descriptors. A word is a pair of them: the nearest to the first half of the
  // descriptor, and the nearest to the first half of its mirror image.
  kHalves,
};

// Identifies a set of descriptors, whatever their order and however they are split.
struct Tally {
  uint64_t count = 0;
  uint64_t checksum = 0;

  void operator+=(const Tally& other) {
    count += other.count;
    checksum += other.checksum;
  }
  // NOLINTNEXTLINE(modernize-use-nullptr): clang-tidy 14 misreads the code that this generates.
  auto operator<=>(const Tally&) const = default;  // NOLINT(modernize-use-nullptr)
};

// All of a vocabulary but its arrays.
struct VocabularyOutline {
  FeatureSettings settings;  // of the features that it was trained on
  Structure structure = Structure::kFlat;
  size_t centroid_count = 0;
  size_t probes = 0;  // cells that approximate search visits; 0 for exact search
  Tally training = {};
  uint32_t rounds = 0;     // of k-means
  uint64_t objective = 0;  // the sum of squared distances that the last round started from

  // Bytes in a centroid.
  size_t rowDimension() const { return settings.dimension / rowsPerDescriptor(); }
  // How many rows k-means sees in a descriptor.
  size_t rowsPerDescriptor() const { return structure == Structure::kHalves ? 2 : 1; }
  size_t mediansPerCentroid() const { return 64 / rowsPerDescriptor(); }
  // Why there can be no vocabulary of this size and structure; empty if there can.
  std::string fault() const;

  bool operator==(const VocabularyOutline&) const = default;
};

struct Vocabulary : VocabularyOutline {
  std::string name = {};  // where it was read from, for messages
  std::vector<uint8_t> centroids = {};
  std::vector<int16_t> medians = {};  // empty until the Hamming embedding has been trained
  // Approximate search's cells, each of which holds consecutive centroids.
  std::vector<uint8_t> cell_centres = {};
  std::vector<uint32_t> cell_sizes = {};

  // A hash of all that decides words and signatures.
  uint64_t identity() const;

  // Without a projection. It refers to `centroids`.
  Codebook codebook() const;

  void makeSearchExact();
};

// The sums of a flat vocabulary this large take 1 GB, and its samples 2 GB.
constexpr size_t kMaxCentroids = size_t{1} << 20;

Vocabulary readVocabulary(const std::string& path);
// The caller then commits the output.
void writeVocabulary(const Vocabulary& vocabulary, Output& output);

// The one that is compiled in.
Vocabulary builtInVocabulary();

}  // namespace micc
