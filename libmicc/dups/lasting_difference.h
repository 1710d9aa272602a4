// What shows only over many pairs of frames that frameDifference() has passed.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "libmicc/dups/colour_reader.h"

namespace micc {

// Pixel by pixel, over some pairs of frames.
template <typename Sum>
struct FrameSums {
  int frames = 0;
  std::array<std::vector<Sum>, 3> own;
  std::array<std::vector<Sum>, 3> kept;
};

// A mark stands in one place, in either file, while noise and whatever moves even out. It is sought in sums
// over about a second, over five, and over all frames, where it may be faintest.
class LastingDifference {
 public:
  // `size` is that of all frames.
  explicit LastingDifference(Size size) : size_(size) {}

  bool addShowsMark(const ColourFrame& own, const ColourFrame& kept);
  // After the last pair.
  bool endShowsMark();

  // Whether its own frames have had clearly more fine detail. Those of a `reduced` copy must also have more
  // away from the edges of its coder's blocks.
  bool ownIsSharper(bool reduced) const;

 private:
  struct Detail {
    double curvature = 0;
    double inner_slope = 0;  // squared

    void add(const Image& image);
  };

  template <typename Sum, typename LongerSum>
  bool closingShowsMark(FrameSums<Sum>& sums, FrameSums<LongerSum>& longer) const;

  Size size_;
  FrameSums<uint16_t> brief_;
  FrameSums<uint16_t> medium_;
  FrameSums<double> all_;
  Detail own_detail_;
  Detail kept_detail_;
};

}  // namespace micc
