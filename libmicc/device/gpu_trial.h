// Comparing a GPU with the CPU on made-up data: briefly before every job, and at length in gpu-check.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "libmicc/device/gpu.h"

namespace micc {

enum class TrialValues {
  kAny,       // all 256
  kFew,       // so few different rows that nearly every choice is a tie
  kExtremes,  // rows of all 0 or all 255 and mixtures: the largest sums
};

struct TrialShape {
  size_t dimension = 0;
  size_t centroids = 0;
  size_t descriptors = 0;
  size_t cells = 0;  // at most `centroids`; 0 for exact search
  size_t probes = 0;
  size_t projection_rows = 0;
  TrialValues values = TrialValues::kAny;
};

// The same shape always gives the same data.
class Trial {
 public:
  explicit Trial(const TrialShape& shape);

  Codebook codebook() const { return {{centroids_, shape_.dimension}, cells_, projection_}; }
  ByteRows descriptors() const { return {descriptors_, shape_.dimension}; }

  // Which results of `assigner`, made from codebook(), are not the CPU's; empty if all are.
  std::string difference(Assigner& assigner) const;

 private:
  TrialShape shape_;
  std::vector<uint8_t> centroids_;
  std::vector<uint8_t> descriptors_;
  Cells cells_;
  std::vector<int8_t> projection_;
};

// Runs the kernels that `codebook` needs on a small trial. Throws a GpuError unless all results are right.
void selfCheck(Gpus& gpus, size_t gpu, const Codebook& codebook);

}  // namespace micc
