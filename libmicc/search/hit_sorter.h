// Putting the hits of a SelfJoin, which come in order of word, in order of keyframe, in bounded memory.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "libmicc/io/spool.h"

namespace micc {

// A Hit with its keyframe among the queries'.
struct JoinedHit {
  uint64_t own : 30;
  uint64_t keyframe : 33;
  uint64_t mirrored : 1;
  uint64_t own_place : 24;
  uint64_t place : 24;
  uint64_t weight : 16;

  static constexpr float kStepsPerWeight = 128;
};

// Keyframes of two videos whose hits are weighed together.
constexpr uint32_t kKeyframesPerBlock = 16;

class HitSorter {
 public:
  // May drop some of the hits of one block of a query's keyframes.
  using Sifter = std::function<void(std::vector<JoinedHit>&)>;

  // `first_keyframes` are those of each query, and the count of all.
  HitSorter(const std::vector<uint32_t>& first_keyframes, size_t memory);

  void add(std::span<const JoinedHit> hits);
  // Appends a record for each keyframe.
  void finish(const Sifter& sift, Spool& sorted);

 private:
  struct Pile {
    std::vector<uint32_t> block_starts;  // and the end of the last
    std::vector<size_t> records = {};
    std::vector<JoinedHit> waiting = {};  // these come after the records
  };

  std::vector<std::string> sortPile(Pile& pile, const Sifter& sift) const;

  Spool spool_;
  std::vector<Pile> piles_;
  std::vector<uint32_t> pile_of_;  // each keyframe
  size_t most_waiting_;
};

}  // namespace micc
