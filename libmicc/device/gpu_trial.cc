#include "libmicc/device/gpu_trial.h"

#include <random>

#include "libmicc/device/cpu_assigner.h"

namespace micc {
namespace {

// More than one thread block, stage and run, each with a ragged end, for a millisecond or two of CPU time.
constexpr size_t kSelfCheckCentroids = 2203;
constexpr size_t kSelfCheckDescriptors = 301;
constexpr size_t kSelfCheckCells = 37;
constexpr size_t kSelfCheckProbes = 5;

std::vector<uint8_t> madeUpRows(size_t count, const TrialShape& shape, std::mt19937& random) {
  constexpr uint32_t kFewRows = 23;
  std::vector<uint8_t> bytes(count * shape.dimension);
  for (size_t row = 0; row < count; ++row) {
    const uint32_t kind = random();
    std::minstd_rand values(1 + (shape.values == TrialValues::kFew ? kind % kFewRows : kind));
    for (uint8_t& value : std::span(bytes).subspan(row * shape.dimension, shape.dimension)) {
      value = values() >> 8;
      // Of five kinds of row, the first is all 0 and the last all 255.
      if (shape.values == TrialValues::kExtremes) value = value % 4U < kind % 5 ? 255 : 0;
    }
  }
  return bytes;
}

struct TrialResults {
  std::vector<Neighbour> nearest;
  std::vector<Neighbour> all_classes;
  std::vector<int32_t> projected;
  CentroidSums sums;
};

TrialResults resultsOf(Assigner& assigner, ByteRows descriptors, size_t projection_rows) {
  constexpr size_t kSome = 3;
  const size_t count = descriptors.count();
  // Wrong to begin with, so that a result that is never written shows.
  TrialResults results{std::vector<Neighbour>(count * kSome, {1, 1}),
                       std::vector<Neighbour>(count * kNeighbourClasses, {1, 1}),
                       std::vector<int32_t>(count * projection_rows, INT32_MIN),
                       {}};
  assigner.accumulate(descriptors.slice(0, count / 2));
  assigner.nearest(descriptors, kSome, results.nearest);
  assigner.project(descriptors, kNeighbourClasses, results.all_classes, results.projected);
  assigner.accumulate(descriptors.slice(count / 2, count));
  results.sums = assigner.takeSums();
  return results;
}

}  // namespace

Trial::Trial(const TrialShape& shape) : shape_(shape) {
  std::mt19937 random(shape.dimension + shape.centroids + shape.descriptors);
  centroids_ = madeUpRows(shape.centroids, shape, random);
  descriptors_ = madeUpRows(shape.descriptors, shape, random);
  cells_ = {madeUpRows(shape.cells, shape, random), {}, shape.probes};
  for (size_t centroid = 0; shape.cells > 0 && centroid < shape.centroids; ++centroid) {
    // No cell is empty, and low cells are much larger than high ones.
    const size_t limit = 1 + random() % shape.cells;
    cells_.cell_of.push_back(centroid < shape.cells ? centroid : random() % limit);
  }
  for (const uint8_t value : madeUpRows(shape.projection_rows, shape, random)) {
    projection_.push_back(static_cast<int8_t>(value - 128));
  }
}

std::string Trial::difference(Assigner& assigner) const {
  const TrialResults found = resultsOf(assigner, descriptors(), shape_.projection_rows);
  const TrialResults wanted = resultsOf(*makeCpuAssigner(codebook()), descriptors(), shape_.projection_rows);
  if (found.nearest != wanted.nearest || found.all_classes != wanted.all_classes) return "nearest centroids";
  if (found.projected != wanted.projected) return "projections";
  const bool same_sums = found.sums.counts == wanted.sums.counts && found.sums.sums == wanted.sums.sums &&
                         found.sums.objective == wanted.sums.objective;
  return same_sums ? "" : "sums";
}

void selfCheck(Gpus& gpus, size_t gpu, const Codebook& codebook) {
  const size_t dimension = codebook.centroids.dimension;
  const bool approximate = codebook.cells.probes > 0;
  const Trial trial({.dimension = dimension,
                     .centroids = kSelfCheckCentroids,
                     .descriptors = kSelfCheckDescriptors,
                     .cells = approximate ? kSelfCheckCells : 0,
                     .probes = approximate ? kSelfCheckProbes : 0,
                     .projection_rows = codebook.projection.size() / dimension});
  const std::string difference = trial.difference(*gpus.open(gpu, trial.codebook()));
  if (!difference.empty()) throw GpuError("the self-check failed: its " + difference + " are not the CPU's");
}

}  // namespace micc
