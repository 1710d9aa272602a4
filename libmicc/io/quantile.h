// The value that a share of some values lie below.
#pragma once

#include <algorithm>
#include <cstddef>

namespace micc {

// There must be a value, and `share` is under 1. Of two in the middle, the median is the higher.
template <typename Values>
auto quantileOf(Values values, double share) {
  const auto place = values.begin() + static_cast<std::ptrdiff_t>(share * static_cast<double>(values.size()));
  std::nth_element(values.begin(), place, values.end());
  return *place;
}

}  // namespace micc
