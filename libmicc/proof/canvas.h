// Bringing the frames of two files onto one grid of pixels.
#pragma once

#include <array>
#include <memory>

#include "libmicc/video/frame_reader.h"
#include "libmicc/video/plane_scaler.h"

namespace micc {

// The size of the kept file's picture, as shares of the copy's. Where they differ, the rest is black bars.
struct Framing {
  double width = 1;
  double height = 1;
};

// Where one file's frames go on a grid.
struct CanvasLayout {
  Size size;
  Size chroma;   // the size of the colour planes
  Size picture;  // in the middle of `size`, with black around it
  bool full_range = false;
  bool upright = false;  // otherwise frames stay turned as they are stored

  bool operator==(const CanvasLayout&) const = default;
};

struct SharedGrid {
  CanvasLayout own;
  CanvasLayout other;
};

// The grid on which each pixel of `own` stays one pixel. `framing` is the size of `other` in it.
SharedGrid gridOf(const Frame& own, const Frame& other, Framing framing);

// Y, Cb and Cr.
struct Drawing {
  std::array<Plane, 3> planes;
  std::shared_ptr<const void> owner;
};

class Canvas {
 public:
  explicit Canvas(const CanvasLayout& layout) : layout_(layout) {}

  const CanvasLayout& layout() const { return layout_; }
  // Only the first `planes` are drawn. What fits the layout already is not copied.
  Drawing draw(const Frame& frame, int planes = 3);

 private:
  CanvasLayout layout_;
  std::array<PlaneScaler, 2> scalers_;  // for brightness and for colour
};

}  // namespace micc
