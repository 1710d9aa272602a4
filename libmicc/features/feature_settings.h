#pragma once

#include <string>

#include "libmicc/features/features.h"

namespace micc {

// The longest descriptor that a features file may hold, in bytes.
constexpr int kLargestDimension = 4096;

// How features were made. Features with different settings must not be mixed.
struct FeatureSettings {
  KeyframeOptions keyframes;
  FeatureOptions features;
  int dimension = kSiftDimension;
  ByteScale scale = {};
  bool sound = true;  // whether a library takes fingerprints too

  bool operator==(const FeatureSettings&) const = default;
};

// Throws a FileError that names `path` and the setting, unless descriptors made with `found` can be
// compared with those made with `wanted`: the same detector, descriptor, dimension and scale.
void requireComparable(const std::string& path, const FeatureSettings& found, const FeatureSettings& wanted);

}  // namespace micc
