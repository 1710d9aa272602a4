// Close checks in child processes, where a decoder that crashes or hangs costs one pair.
#pragma once

#include <functional>
#include <optional>
#include <span>

#include "libmicc/dups/close_check.h"

namespace micc {

struct CheckOutcome {
  // Unset if the check failed for a passing cause, which says nothing about the files.
  std::optional<Loss> loss;
  std::optional<FileError> fault = {};
};

// Checks `lanes` pairs at a time, and calls take(number of the pair, outcome) on this thread as each ends.
// A check is given up after `timeout` seconds without progress. No other thread may be running.
void checkInChildren(std::span<const CheckedPair> pairs, size_t lanes, double timeout,
                     const std::function<void(size_t, const CheckOutcome&)>& take);

}  // namespace micc
