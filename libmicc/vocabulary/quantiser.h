// From descriptors to words and Hamming signatures.
#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "libmicc/device/device.h"
#include "libmicc/vocabulary/vocabulary.h"

namespace micc {

constexpr uint32_t kNoWord = UINT32_MAX;

struct Code {
  uint64_t signature = 0;
  uint32_t word = kNoWord;
};

// Thread-safe.
class Quantiser {
 public:
  // Throws a FileError if the vocabulary has no Hamming embedding yet.
  Quantiser(const Vocabulary& vocabulary, const DeviceOptions& device, uint64_t expected_descriptors);
  ~Quantiser();

  // Words are numbered from 0 up to this.
  uint32_t wordCount() const;

  // `each` codes for each descriptor, nearest word first, and Code{} where there are too few.
  std::vector<Code> quantise(ByteRows descriptors, size_t each) const;

  // The code that the same feature has in the mirrored picture, so that stored videos can be compared
  // with each other's mirror images although their descriptors are gone.
  Code mirror(Code code) const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace micc
