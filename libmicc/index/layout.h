// What the writer and the reader of index files agree on, beyond index.proto.
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "libmicc/features/feature_settings.h"
#include "libmicc/io/file.h"

namespace micc {

struct IndexSettings {
  FeatureSettings features;
  uint64_t vocabulary = 0;  // Vocabulary::identity()

  bool operator==(const IndexSettings&) const = default;
};

// An index has an inverted file for each.
enum class Medium { kPicture, kSound };

// A key is a keyframe's number and as much of the word as fits beside it. A small index thus needs no
// table of every word, and a posting takes 14 bytes in an index of any size.
constexpr int kKeyBits = 24;
constexpr size_t kKeyBytes = 3;
constexpr size_t signatureBytes(Medium medium) { return medium == Medium::kPicture ? 8 : 0; }
constexpr size_t placeBytes(Medium medium) { return medium == Medium::kPicture ? 3 : 1; }

// 4,660 hours at one keyframe a second. A larger collection is searched as several indexes.
constexpr uint32_t kMaxKeyframes = uint32_t{1} << kKeyBits;

// A block is read and checked whole, so it should be no longer than a word's list in a large library. It is
// full unless the next block starts with another word.
constexpr size_t kPostingsPerBlock = 256;
// A page of the table of words comes right after the blocks that it lists.
constexpr int kBlocksPerPage = 256;
constexpr size_t kLongestPageBytes = kBlocksPerPage * (sizeof(uint32_t) + sizeof(uint64_t)) + 32;

constexpr int keyframeBits(uint32_t keyframes) { return keyframes == 0 ? 0 : std::bit_width(keyframes - 1); }

// Times are stored as milliseconds from the one before. This gives seconds.
std::vector<double> timesFromSteps(const auto& steps) {
  std::vector<double> times;
  times.reserve(steps.size());
  double milliseconds = 0;
  for (const uint32_t step : steps) times.push_back((milliseconds += step) / 1000);
  return times;
}

}  // namespace micc
