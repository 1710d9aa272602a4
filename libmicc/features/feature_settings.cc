#include "libmicc/features/feature_settings.h"

#include <fmt/format.h>

#include "libmicc/io/error.h"

namespace micc {

void requireComparable(const std::string& path, const FeatureSettings& found, const FeatureSettings& wanted) {
  const auto require = [&](std::string_view setting, const auto& is, const auto& should_be) {
    if (is != should_be)
      throw FileError(path, fmt::format("made with {} {}, but {} is needed", setting, is, should_be));
  };
  const auto range = [](ByteScale scale) {
    return fmt::format("{} to {}", scale.valueOf(0), scale.valueOf(UINT8_MAX));
  };
  require("detector", nameOf(found.features.detector), nameOf(wanted.features.detector));
  require("descriptor", nameOf(found.features.descriptor), nameOf(wanted.features.descriptor));
  require("dimension", found.dimension, wanted.dimension);
  if (found.scale != wanted.scale) require("the range of values", range(found.scale), range(wanted.scale));
}

}  // namespace micc
