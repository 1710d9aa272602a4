// Sorting by a short integer key, where a comparison sort would spend its time on mispredicted branches.
#pragma once

#include <cstddef>
#include <cstdint>
#include <numeric>
#include <vector>

namespace micc {

// Stable. keyOf(value) is below 2 to the power of `bits`. What `spare` holds is lost; a caller that sorts
// often keeps it, to save allocating.
template <typename Value, typename KeyOf>
void radixSort(std::vector<Value>& values, int bits, KeyOf keyOf, std::vector<Value>& spare) {
  // Counters stay in the first-level cache, and are not many more than the values.
  const int widest_digit = values.size() < 4096 ? 8 : 11;
  const int passes = (bits + widest_digit - 1) / widest_digit;
  if (passes == 0) return;
  const int digit_bits = (bits + passes - 1) / passes;
  const uint64_t mask = (uint64_t{1} << digit_bits) - 1;
  spare.resize(values.size());
  std::vector<size_t> starts;
  for (int shift = 0; shift < bits; shift += digit_bits) {
    const auto digit = [=](const Value& value) { return uint64_t{keyOf(value)} >> shift & mask; };
    starts.assign(mask + 2, 0);
    for (const Value& value : values) ++starts[digit(value) + 1];
    std::partial_sum(starts.begin(), starts.end(), starts.begin());
    for (const Value& value : values) spare[starts[digit(value)]++] = value;
    values.swap(spare);
  }
}

template <typename Value, typename KeyOf>
void radixSort(std::vector<Value>& values, int bits, KeyOf keyOf) {
  std::vector<Value> spare;
  radixSort(values, bits, keyOf, spare);
}

}  // namespace micc
