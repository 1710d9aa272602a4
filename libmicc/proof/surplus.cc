#include "libmicc/proof/surplus.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstdint>

namespace micc {

std::string clockTime(double seconds) {
  const auto whole = static_cast<int64_t>(std::max(seconds, 0.0));
  if (whole < 3600) return fmt::format("{}:{:02}", whole / 60, whole % 60);
  return fmt::format("{}:{:02}:{:02}", whole / 3600, whole / 60 % 60, whole % 60);
}

}  // namespace micc
