#include "libmicc/vocabulary/centroids.h"

#include <algorithm>
#include <cmath>

#include <random>
#include <utility>

#include "libmicc/device/cpu_assigner.h"

namespace micc {
namespace {

// A double's square root is correctly rounded, so this is the same on every machine.
size_t wholeRoot(size_t number) { return static_cast<size_t>(std::sqrt(number)); }

// More cells cost more to choose among than they save. With these probes, about 97% of the descriptors of
// footage get their nearest centroid, at 20k centroids as at 200k.
size_t cellsFor(size_t centroids) { return wholeRoot(centroids) * 3 / 2; }
size_t probesFor(size_t cells) { return std::min(cells, wholeRoot(cells) * 11 / 10 + 1); }

// Rough cells serve, and they are made anew in each round of training.
constexpr int kCellRounds = 6;

std::vector<uint8_t> clusterCentroids(ByteRows centroids, size_t cells) {
  std::vector<uint8_t> centres;
  for (size_t cell = 0; cell < cells; ++cell) {
    const uint8_t* row = centroids.row(cell * centroids.count() / cells);
    centres.insert(centres.end(), row, row + centroids.dimension);
  }
  for (int round = 0; round < kCellRounds; ++round) {
    const auto assigner = makeCpuAssigner({{centres, centroids.dimension}, {}, {}});
    assigner->accumulate(centroids);
    centres = meansOf(assigner->takeSums(), round);
  }
  return centres;
}

}  // namespace

std::vector<uint8_t> meansOf(const CentroidSums& sums, uint64_t seed) {
  const size_t dimension = sums.sums.size() / sums.counts.size();
  std::vector<uint8_t> means(sums.sums.size());
  for (size_t c = 0; c < sums.counts.size(); ++c) {
    const uint64_t count = sums.counts[c];
    if (count == 0) continue;
    for (size_t i = c * dimension; i < (c + 1) * dimension; ++i)
      means[i] = (sums.sums[i] + count / 2) / count;
  }

  // A cluster of one has nothing to give, unless there is no other kind.
  const uint64_t kept = std::ranges::max(sums.counts) > 1;
  std::vector<uint64_t> ends;
  ends.reserve(sums.counts.size());
  uint64_t total = 0;
  for (const uint64_t count : sums.counts) ends.push_back(total += count - std::min(count, kept));
  // The standard fixes this engine's output, unlike that of the distributions.
  std::mt19937_64 random(seed);
  for (size_t c = 0; c < sums.counts.size(); ++c) {
    if (sums.counts[c] != 0) continue;
    const size_t donor = std::ranges::upper_bound(ends, random() % total) - ends.begin();
    for (size_t i = 0; i < dimension; ++i) {
      means[c * dimension + i] =
          std::clamp(means[donor * dimension + i] + (random() % 2 ? 1 : -1), 0, UINT8_MAX);
    }
  }
  return means;
}

void groupIntoCells(Vocabulary& vocabulary) {
  const std::vector<uint8_t> ungrouped = std::exchange(vocabulary.centroids, {});
  const ByteRows centroids{ungrouped, vocabulary.rowDimension()};
  const std::vector<uint8_t> centre_bytes = clusterCentroids(centroids, cellsFor(centroids.count()));
  const ByteRows centres{centre_bytes, centroids.dimension};

  std::vector<Neighbour> cell_of(centroids.count());
  makeCpuAssigner({centres, {}, {}})->nearest(centroids, 1, cell_of);
  std::vector<std::vector<uint32_t>> members(centres.count());
  for (uint32_t c = 0; c < cell_of.size(); ++c) members[cell_of[c].centroid].push_back(c);

  const auto append = [&](std::vector<uint8_t>& to, const uint8_t* row) {
    to.insert(to.end(), row, row + centroids.dimension);
  };
  vocabulary.makeSearchExact();
  vocabulary.centroids.reserve(ungrouped.size());
  for (size_t cell = 0; cell < members.size(); ++cell) {
    if (members[cell].empty()) continue;
    append(vocabulary.cell_centres, centres.row(cell));
    vocabulary.cell_sizes.push_back(members[cell].size());
    for (const uint32_t c : members[cell]) append(vocabulary.centroids, centroids.row(c));
  }
  vocabulary.probes = probesFor(vocabulary.cell_sizes.size());
}

}  // namespace micc
