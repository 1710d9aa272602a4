#include <gtest/gtest.h>

#include <algorithm>
#include <numeric>
#include <random>

#include "libmicc/device/cpu_assigner.h"
#include "libmicc/io/cpu.h"
#include "tests/unit/vocabulary/fixtures.h"

namespace micc {
namespace {

struct Shape {
  size_t descriptors;
  size_t centroids;
  size_t dimension;
  size_t cells = 0;
  size_t probes = 0;
};

std::vector<bool> probedCells(const Codebook& codebook, const uint8_t* descriptor) {
  const ByteRows centres{codebook.cells.centres, codebook.centroids.dimension};
  std::vector<Neighbour> cells;
  cells.reserve(centres.count());
  for (uint32_t cell = 0; cell < centres.count(); ++cell) {
    cells.push_back({plainDistance(descriptor, centres.row(cell), centres.dimension), cell});
  }
  std::ranges::sort(cells);
  std::vector<bool> probed(cells.size());
  for (size_t i = 0; i < std::min(cells.size(), codebook.cells.probes); ++i) probed[cells[i].centroid] = true;
  return probed;
}

std::vector<Neighbour> plainNeighbours(const Codebook& codebook, const uint8_t* descriptor) {
  const std::vector<bool> probed = probedCells(codebook, descriptor);
  std::vector<Neighbour> best(kNeighbourClasses);
  for (uint32_t c = 0; c < codebook.centroids.count(); ++c) {
    if (!probed.empty() && !probed[codebook.cells.cell_of[c]]) continue;
    const Neighbour found{plainDistance(descriptor, codebook.centroids.row(c), codebook.centroids.dimension),
                          c};
    best[c % kNeighbourClasses] = std::min(best[c % kNeighbourClasses], found);
  }
  std::ranges::sort(best);
  return best;
}

// What every path must give.
struct Expected {
  std::vector<Neighbour> neighbours;  // kNeighbourClasses for each descriptor
  std::vector<int32_t> projected;
  CentroidSums sums;
};

Expected plainResults(const Codebook& codebook, ByteRows descriptors) {
  const size_t dimension = descriptors.dimension;
  Expected expected;
  expected.sums.counts.resize(codebook.centroids.count());
  expected.sums.sums.resize(codebook.centroids.bytes.size());
  for (size_t i = 0; i < descriptors.count(); ++i) {
    const uint8_t* descriptor = descriptors.row(i);
    const std::vector<Neighbour> best = plainNeighbours(codebook, descriptor);
    expected.neighbours.insert(expected.neighbours.end(), best.begin(), best.end());
    ++expected.sums.counts[best[0].centroid];
    expected.sums.objective += best[0].distance;
    for (size_t j = 0; j < dimension; ++j)
      expected.sums.sums[best[0].centroid * dimension + j] += descriptor[j];
    for (size_t row = 0; row < codebook.projection.size(); row += dimension) {
      expected.projected.push_back(
          std::inner_product(descriptor, descriptor + dimension, &codebook.projection[row], 0));
    }
  }
  return expected;
}

void expectResults(Assigner& assigner, ByteRows descriptors, const Expected& expected) {
  for (const size_t each : {size_t{1}, size_t{3}, kNeighbourClasses}) {
    std::vector<Neighbour> wanted;
    for (size_t i = 0; i < expected.neighbours.size(); ++i) {
      if (i % kNeighbourClasses < each) wanted.push_back(expected.neighbours[i]);
    }
    std::vector<Neighbour> found(wanted.size());
    std::vector<int32_t> projected(expected.projected.size());
    assigner.project(descriptors, each, found, projected);
    EXPECT_TRUE(found == wanted) << each << " neighbours";
    EXPECT_EQ(projected, expected.projected);
  }
  assigner.accumulate(descriptors.slice(0, descriptors.count() / 3));
  assigner.accumulate(descriptors.slice(descriptors.count() / 3, descriptors.count()));
  const CentroidSums sums = assigner.takeSums();
  EXPECT_EQ(sums.counts, expected.sums.counts);
  EXPECT_EQ(sums.sums, expected.sums.sums);
  EXPECT_EQ(sums.objective, expected.sums.objective);
  EXPECT_EQ(assigner.takeSums().counts, std::vector<uint64_t>(sums.counts.size()));
}

// With two `levels`, bytes are 0 or 255: distances tie, and reach their extremes.
void expectEveryPathExact(const Shape& shape, int levels) {
  SCOPED_TRACE(testing::Message() << shape.descriptors << " x " << shape.centroids << " x "
                                  << shape.dimension);
  std::mt19937 random(shape.centroids);
  std::vector<uint8_t> centroids = randomBytes(shape.centroids * shape.dimension, random, levels);
  std::vector<uint8_t> descriptors = randomBytes(shape.descriptors * shape.dimension, random, levels);
  std::fill_n(centroids.begin(), shape.dimension, 0);
  std::fill_n(descriptors.begin(), shape.dimension, 255);
  const std::vector<uint8_t> weights = randomBytes((1 + random() % 64) * shape.dimension, random);
  const std::vector<int8_t> projection(weights.begin(), weights.end());
  Codebook codebook{{centroids, shape.dimension}, {}, projection};
  codebook.cells = {randomBytes(shape.cells * shape.dimension, random, levels), {}, shape.probes};
  for (size_t c = 0; shape.cells && c < shape.centroids; ++c) {
    codebook.cells.cell_of.push_back(c < shape.cells ? c : random() % shape.cells);
  }

  const Expected expected = plainResults(codebook, {descriptors, shape.dimension});
  for (const Isa isa : supportedIsas()) {
    SCOPED_TRACE(isaName(isa));
    setIsa(isa);
    expectResults(*makeCpuAssigner(codebook), {descriptors, shape.dimension}, expected);
  }
}

TEST(CpuAssigner, ExactSearchEqualsPlainArithmetic) {
  for (const Shape& shape :
       {Shape{1, 1, 1}, Shape{1, 1, 1024}, Shape{7, 5, 3}, Shape{13, 47, 128}, Shape{25, 1024, 64},
        Shape{11, 2161, 17}, Shape{7, 4200, 128}, Shape{5, 530, 1024}, Shape{4100, 20, 6}}) {
    for (const int levels : {2, 256}) expectEveryPathExact(shape, levels);
  }
}

TEST(CpuAssigner, ApproximateSearchEqualsPlainArithmetic) {
  for (const Shape& shape :
       {Shape{9, 3, 5, 3, 1}, Shape{20, 300, 128, 7, 2}, Shape{3, 1100, 1000, 2, 1},
        Shape{40, 900, 6, 500, 30}, Shape{8, 90, 20, 17, 40}, Shape{3900, 24, 4, 6, 2}}) {
    for (const int levels : {2, 256}) expectEveryPathExact(shape, levels);
  }
}

}  // namespace
}  // namespace micc
