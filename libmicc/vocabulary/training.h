// Options that k-means and Hamming-embedding training share.
#pragma once

#include <string>

#include "libmicc/device/device.h"

namespace micc {

struct MapOptions {
  std::string vocabulary;  // its path
  DeviceOptions device = {};
  // Search every centroid. The vocabulary that is reduced from the partial will do so too.
  bool exact = false;
};

struct ReduceOptions {
  // Merge the partials into one partial, not into a vocabulary.
  bool combine = false;
  // The partials need not add up to the descriptors that the vocabulary was trained on.
  bool other_data = false;
  // If not empty, the path of the vocabulary that the partials must have been made with.
  std::string vocabulary = {};
};

}  // namespace micc
