// gpu-check: compares every GPU with the CPU on awkward sizes, ties and extreme values, then prints
// throughput.
#include <algorithm>
#include <array>
#include <cmath>
#include <cstdio>
#include <random>
#include <string_view>

#include "cuda/batching.h"
#include "cuda/node/timing.h"
#include "libmicc/device/gpu_trial.h"
#include "libmicc/io/error.h"
#include "libmicc/io/parallel.h"

namespace micc {
namespace {

constexpr const char* kUsage =
    "Usage: gpu-check [--small | --speed]\n"
    "Compares every GPU with the CPU, then prints throughput.\n"
    "  --small  only the small comparisons, for compute-sanitizer\n"
    "  --speed  only throughput\n";

// Each size lies beside a boundary: of a group, a tile, a warp, a block, a stage or a run.
std::vector<TrialShape> smallShapes() {
  std::vector<TrialShape> shapes;
  for (const size_t dimension : {1, 3, 63, 64, 65, 100, 128, 129, 256, 500, 1023, 1024}) {
    shapes.push_back({dimension, 2203, 301, 0, 0, 64});
    shapes.push_back({dimension, 1100, 131, 37, 5, 9});
  }
  for (const size_t centroids : {1, 2, 7, 8, 9, 127, 128, 129, 1024, 1025})
    shapes.push_back({128, centroids, 70});
  for (const size_t rows : {0, 1, 15, 17, 63, 65, 255, 256, 257}) shapes.push_back({128, 300, rows, 0, 0, 1});
  shapes.push_back({128, 40, 100, 40, 3});   // one centroid in each cell
  shapes.push_back({128, 900, 1500, 3, 1});  // cells of several stages and blocks
  shapes.push_back({128, 900, 100, 33, 32});
  shapes.push_back({64, 900, 100, 12, 12});
  return shapes;
}

// Several batches, lanes and runs.
std::vector<TrialShape> largeShapes() {
  return {{128, 1000, 9 * cuda::kMostBatchRows + 1, 0, 0, 64},
          {64, 1024, 3 * cuda::kMostBatchRows - 1, 0, 0, 32},
          {100, 20'001, cuda::kMostBatchRows + 77, 0, 0, 64},
          {128, 400'003, 1000},
          {128, 200'001, 2 * cuda::kMostBatchRows + 5, 1001, 16, 64},
          {1024, 5000, 5000, 70, 9, 64}};
}

// Every shape with every kind of values. Returns the number that differ.
size_t compareAll(size_t gpu, std::vector<TrialShape> shapes) {
  size_t trials = 0;
  size_t failures = 0;
  for (TrialShape& shape : shapes) {
    for (const TrialValues values : {TrialValues::kAny, TrialValues::kFew, TrialValues::kExtremes}) {
      shape.values = values;
      const Trial trial(shape);
      const std::string difference = trial.difference(*cudaGpus().open(gpu, trial.codebook()));
      ++trials;
      if (difference.empty()) continue;
      ++failures;
      std::printf(
          "DIFFERENT %s: %zu dimensions, %zu centroids, %zu descriptors, %zu of %zu cells, values %d\n",
          difference.c_str(), shape.dimension, shape.centroids, shape.descriptors, shape.probes, shape.cells,
          static_cast<int>(values));
    }
  }
  std::printf("%zu of %zu comparisons equal the CPU's results\n", trials - failures, trials);
  return failures;
}

// Random rows with SIFT's skewed values and its length of 512. Power, and so the clock, depends on the
// values.
std::vector<uint8_t> siftLikeRows(size_t count, size_t dimension, uint32_t seed) {
  constexpr size_t kRowsPerTask = 4096;
  std::vector<uint8_t> levels(4096);
  const double mean = 512 / std::sqrt(2.0 * static_cast<double>(dimension));
  for (size_t i = 0; i < levels.size(); ++i) {
    const double quantile = (static_cast<double>(i) + 0.5) / static_cast<double>(levels.size());
    levels[i] = static_cast<uint8_t>(std::min(255.0, -mean * std::log(quantile)));
  }
  std::vector<uint8_t> bytes(count * dimension);
  parallelFor(bytes.size(), kRowsPerTask * dimension, [&](size_t begin, size_t end) {
    std::mt19937 random(seed + begin);
    for (size_t i = begin; i < end; ++i) bytes[i] = levels[random() % levels.size()];
  });
  return bytes;
}

// Searches two batches that are already on the GPU, over and over, as often as `descriptors` would take.
double kernelSeconds(size_t gpu, const Codebook& codebook, ByteRows descriptors) {
  const auto engine = cuda::makeEngine(gpu, cuda::pack(codebook));
  const std::array lanes = {engine->makeLane(cuda::kMostBatchRows), engine->makeLane(cuda::kMostBatchRows)};
  for (const auto& lane : lanes) lane->upload(descriptors.slice(0, cuda::kMostBatchRows));
  return medianSeconds([&] {
    for (size_t batch = 0; batch < descriptors.count() / cuda::kMostBatchRows; ++batch)
      lanes[batch % 2]->search();
    for (const auto& lane : lanes) lane->wait();
  });
}

void printSpeed(size_t gpu, const Codebook& codebook, ByteRows descriptors) {
  const double kernel = kernelSeconds(gpu, codebook, descriptors);
  const auto assigner = cudaGpus().open(gpu, codebook);
  std::vector<Neighbour> found(descriptors.count());
  const double whole = medianSeconds([&] { assigner->nearest(descriptors, 1, found); });

  const auto pairs = static_cast<double>(descriptors.count() * codebook.centroids.count());
  std::printf("| %zu | %zu | %.2e | %.2e |\n", descriptors.dimension, codebook.centroids.count(),
              pairs / kernel, pairs / whole);
}

void printSpeeds(size_t gpu) {
  constexpr size_t kDescriptors = 128 * cuda::kMostBatchRows;
  const std::vector<uint8_t> descriptors = siftLikeRows(kDescriptors, 128, 1);
  const std::vector<uint8_t> centroids = siftLikeRows(400'000, 128, 2);
  const auto first = [](const std::vector<uint8_t>& bytes, size_t count, size_t dimension) {
    return ByteRows{bytes, dimension}.slice(0, count);
  };
  std::printf(
      "\nExact search for %zu descriptors, from and to ordinary host memory\n\n"
      "| Dimensions | Words | Pairs/s, kernel alone | Pairs/s, with transfers |\n"
      "| --- | --- | --- | --- |\n",
      kDescriptors);
  for (const size_t words : {20'000, 200'000, 400'000}) {
    printSpeed(gpu, {first(centroids, words, 128), {}, {}}, {descriptors, 128});
  }
  printSpeed(gpu, {first(centroids, 200'000, 64), {}, {}}, first(descriptors, kDescriptors, 64));
}

bool checkGpus(std::string_view mode) {
  const std::vector<GpuName> gpus = cudaGpus().list();
  size_t failures = 0;
  for (size_t gpu = 0; gpu < gpus.size(); ++gpu) {
    std::printf("GPU %zu: %s\n", gpu, gpus[gpu].model.c_str());
    if (mode != "--speed") failures += compareAll(gpu, smallShapes());
    if (mode.empty()) failures += compareAll(gpu, largeShapes());
    if (mode != "--small" && failures == 0) printSpeeds(gpu);
  }
  return failures == 0 && !gpus.empty();
}

}  // namespace
}  // namespace micc

int main(int argc, char** argv) {
  const std::string_view mode = argc > 1 ? argv[1] : "";
  if (argc > 2 || !(mode.empty() || mode == "--small" || mode == "--speed")) {
    std::fputs(micc::kUsage, mode == "--help" ? stdout : stderr);
    return mode == "--help" ? 0 : 2;
  }
  std::setvbuf(stdout, nullptr, _IOLBF, 0);
  try {
    return micc::checkGpus(mode) ? 0 : 1;
  } catch (const std::exception& error) {
    micc::report(error.what());
    return 1;
  }
}
