// From a decoded frame to the grey picture that a player would show.
#pragma once

#include "libmicc/video/pixels.h"

namespace micc {

class PictureMaker {
 public:
  PictureMaker(const Track& track, int area) : track_(track), area_(area) {}

  // Reduced to the maker's area, and then to `area`. Either may be 0, for no limit.
  Image make(const AVFrame& frame, Orientation orientation, int area = 0);

 private:
  const Track& track_;
  int area_;
  PixelConverter converter_;
  std::vector<uint8_t> grey_;
};

}  // namespace micc
