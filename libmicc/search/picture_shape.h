// The shape of a video's picture at one moment. In a recording of a stream it changes from item to item.
#pragma once

#include <cmath>

#include "libmicc/search/filmstrip.h"

namespace micc {

// Width over height. The video's stated shape is the more exact, so it counts wherever the thumbnail is that
// shape rounded to whole pixels. This reads the thumbnail.
inline double aspectAt(const Filmstrip& video, int number) {
  const double stated = video.aspect();
  if (video.blank(number)) return stated;
  const Image& picture = video.picture(number);
  const bool as_stated = std::abs(picture.width - stated * picture.height) <= 1 + stated;
  return as_stated ? stated : static_cast<double>(picture.width) / picture.height;
}

}  // namespace micc
