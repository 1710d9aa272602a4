// The soft threshold that evidence is weighed with.
#pragma once

#include <algorithm>
#include <type_traits>

namespace micc {

// 0 up to `low`, 1 from `high`, and straight between.
template <typename Real>
Real ramp(Real value, std::type_identity_t<Real> low, std::type_identity_t<Real> high) {
  return std::clamp<Real>((value - low) / (high - low), 0, 1);
}

}  // namespace micc
