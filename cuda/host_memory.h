// The host's side of large transfers. Needs no CUDA.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "libmicc/device/assigner.h"

namespace micc::cuda {

constexpr size_t kHugePageBytes = size_t{2} << 20;

// For memory that has not been touched yet. Huge pages are three times as quick to fill.
void preferHugePages(void* memory, size_t bytes);

template <typename Value>
std::vector<Value> zerosInHugePages(size_t count) {
  std::vector<Value> values;
  values.reserve(count);
  preferHugePages(values.data(), count * sizeof(Value));
  values.resize(count);
  return values;
}

// Copies rows to where the GPU will fetch them, `width` bytes apart. What lies between is left as it is.
void stageRows(ByteRows rows, uint32_t width, uint8_t* to);

}  // namespace micc::cuda
