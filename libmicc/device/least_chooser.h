// Choosing the few least of several hundred scores, as approximate search does for every descriptor.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace micc {

class LeastChooser {
 public:
  // For `count` scores at a time, of which 1 to all are `wanted`.
  LeastChooser(size_t count, size_t wanted);

  // Each of the least scores above its place, in no order; ties go to the lower place. Scores are below 2^31.
  std::span<const uint64_t> choose(std::span<const uint32_t> scores);

 private:
  size_t wanted_;
  std::vector<int32_t> minima_;  // signed, which every processor can compare in vectors
  std::vector<uint32_t> groups_;
  std::vector<uint64_t> chosen_;
};

}  // namespace micc
