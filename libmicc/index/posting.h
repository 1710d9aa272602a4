// A feature as the inverted file keeps it.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <tuple>
#include <vector>

#include "libmicc/features/features.h"

namespace micc {

// Where a feature is, how it is turned and how large it is, in 24 bits. All are relative to the picture.
class Place {
 public:
  static constexpr int kAngles = 32;
  static constexpr int kScales = 32;
  static constexpr int kScalesPerOctave = 4;

  Place() = default;
  explicit Place(uint32_t bits) : bits_(bits) {}
  Place(const Keypoint& keypoint, int width, int height);

  // Shares of the width and the height.
  float x() const { return (static_cast<float>(bits_ & 127) + 0.5F) / kCells; }
  float y() const { return (static_cast<float>(bits_ >> 7 & 127) + 0.5F) / kCells; }
  // In 1/kAngles of a turn, from the x axis towards the y axis.
  int angle() const { return static_cast<int>(bits_ >> 14 & 31); }
  // In 1/kScalesPerOctave of an octave, from a fixed share of the root of the picture's area.
  int scale() const { return static_cast<int>(bits_ >> 19); }

  // In the picture with left and right exchanged.
  Place mirrored() const;

  uint32_t bits() const { return bits_; }
  bool operator==(const Place&) const = default;
  bool operator<(const Place& other) const { return bits_ < other.bits_; }

 private:
  static constexpr int kCells = 128;
  Place(int column, int row, int angle, int scale);

  uint32_t bits_ = 0;
};

// That of a landmark of sound has no signature, a slice for its keyframe, and the frame in that for its
// place.
struct Posting {
  uint64_t signature = 0;
  uint32_t word = 0;
  uint32_t keyframe = 0;
  Place place;

  bool operator==(const Posting&) const = default;
  // A total order, so that an index has the same bytes however its postings were shared out.
  bool operator<(const Posting& other) const {
    return std::tie(word, keyframe, signature, place) <
           std::tie(other.word, other.keyframe, other.signature, other.place);
  }
};

// Sorted postings, a batch at each call and none at the end. A batch lasts until the next call.
using PostingRun = std::function<std::span<const Posting>()>;

// Hands all the postings of `runs` to `sink` in order.
void mergeRuns(const std::vector<PostingRun>& runs, const std::function<void(const Posting&)>& sink);

}  // namespace micc
