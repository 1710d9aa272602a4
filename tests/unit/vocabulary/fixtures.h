// Made-up descriptors, and the plain arithmetic that results are compared with.
#pragma once

#include <cstdint>
#include <functional>
#include <random>
#include <string>
#include <vector>

#include "libmicc/vocabulary/embedding.h"
#include "libmicc/vocabulary/kmeans.h"
#include "tests/unit/support.h"

namespace micc {

// Bytes that take `levels` evenly spaced values from 0 to 255.
inline std::vector<uint8_t> randomBytes(size_t count, std::mt19937& random, int levels = 256) {
  std::vector<uint8_t> bytes(count);
  for (uint8_t& byte : bytes) byte = random() % levels * 255 / (levels - 1);
  return bytes;
}

inline uint32_t plainDistance(const uint8_t* a, const uint8_t* b, size_t dimension) {
  uint32_t sum = 0;
  for (size_t i = 0; i < dimension; ++i) sum += (a[i] - b[i]) * (a[i] - b[i]);
  return sum;
}

// Descriptors scattered around `clusters` points, which are the same in every call.
std::vector<uint8_t> clusteredDescriptors(size_t count, size_t clusters, uint32_t seed,
                                          size_t dimension = kSiftDimension);

std::vector<uint8_t> mirroredDescriptors(const std::vector<uint8_t>& descriptors);

// The training steps, on files with generated names. Each step returns the path of its output.
class Workshop {
 public:
  using Paths = std::vector<std::string>;

  std::string write(const std::function<void(Output&)>& step);
  std::string features(ByteRows descriptors, FeatureSettings settings = {});
  // Deals the descriptors out to `count` files, in reverse order.
  Paths splits(ByteRows descriptors, size_t count);
  std::string save(const Vocabulary& vocabulary);

  std::string init(const Paths& features, const InitOptions& options) {
    return save(initKmeans(features, options));
  }
  std::string sums(const std::string& features, const MapOptions& options);
  std::string centroids(const Paths& partials, const ReduceOptions& options = {});
  std::string samples(const std::string& features, const MapOptions& options);
  std::string medians(const Paths& partials, const ReduceOptions& options = {});

  // With a map task for each file.
  std::string round(const std::string& vocabulary, const Paths& features);
  std::string embed(const std::string& vocabulary, const Paths& features);
  std::string train(const Paths& features, const InitOptions& options, int rounds = 2);

 private:
  TestFolder folder_;
  int files_ = 0;
};

}  // namespace micc
