// Bags of visual words: how many descriptors are nearest to each centroid, in formats that learners read.
#pragma once

#include <string>
#include <vector>

#include "libmicc/device/device.h"
#include "libmicc/vocabulary/vocabulary.h"

namespace micc {

enum class HistogramFormat { kLibsvm, kCsv, kArff };
// kRoot is the square root of kL1, which makes a linear kernel the Hellinger kernel.
enum class HistogramNorm { kNone, kL1, kL2, kRoot };

struct HistogramOptions {
  HistogramFormat format = HistogramFormat::kLibsvm;
  HistogramNorm norm = HistogramNorm::kNone;
  bool per_video = false;  // otherwise a row for each keyframe
  // A video belongs to the innermost folder of its path that has one of these names.
  std::vector<std::string> classes;
  DeviceOptions device;
};

// The caller commits the output.
void writeHistograms(const std::vector<std::string>& features, const Vocabulary& vocabulary,
                     const HistogramOptions& options, Output& output);

}  // namespace micc
