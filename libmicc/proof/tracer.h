// Following a copy through the kept file on small pictures, to learn whether it was laid on the right frames.
#pragma once

#include <algorithm>
#include <array>
#include <deque>
#include <optional>

#include "libmicc/proof/surplus.h"
#include "libmicc/video/image.h"

namespace micc {

// A frame that stays long, such as a slide, is the nearest until this long before the next comes.
constexpr double kMostEarlySeconds = 0.1;

// From when the frame at `time` is due, in place of the one at `previous`.
inline double dueFrom(double previous, double time) {
  return std::max((previous + time) / 2, time - kMostEarlySeconds);
}

struct Sketch {
  double time = 0;  // on the kept file's clock
  Image picture;
};

Sketch sketchOf(Plane plane, double time);

// The mean of the squared differences between two planes of one size, over every `step`th row.
float meanSquareDistance(Plane first, Plane second, int step = 1);

class Tracer {
 public:
  // Takes a few frames a second. `time` is where the frame is thought to be in the kept file.
  void add(Plane own, double time);
  // Compares the frames so far with the kept ones around them: once all those have come, or `now`.
  void compare(const std::deque<Sketch>& kept, bool now);
  // Drops the evidence for correction(): a still opening fits at any offset, and says nothing about what
  // follows.
  void startAfresh() { costs_ = {}; }

  // Seconds to add to the offset, if the frames would then fit clearly better.
  std::optional<double> correction() const;

 private:
  static constexpr double kLagStep = 0.005;
  static constexpr int kMostLag = static_cast<int>(kOffsetSlack / kLagStep);

  void compare(const Sketch& own, const std::deque<Sketch>& kept);

  std::deque<Sketch> waiting_;
  std::optional<double> last_time_;
  std::array<double, 2 * kMostLag + 1> costs_ = {};
};

}  // namespace micc
