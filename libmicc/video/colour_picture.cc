#include "libmicc/video/colour_picture.h"

#include <algorithm>

#include "libmicc/video/studio_range.h"

namespace micc {

Size evenSizeWithin(Size size, int area) {
  const Size within = sizeWithin(size, area);
  return {std::max(2, within.width & ~1), std::max(2, within.height & ~1)};
}

ColourPicture colourPicture(const Frame& frame, Size size) {
  ColourPicture picture = colourPicture(resample(frame.planes[0], size, frame.orientation));
  if (!frame.full_range) widenLuma(picture[0]);
  for (int number = 1; number < 3 && frame.planes[number].data; ++number) {
    Image& chroma = picture[number];
    chroma = resample(frame.planes[number], {chroma.width, chroma.height}, frame.orientation);
    if (!frame.full_range) widenChroma(chroma);
  }
  return picture;
}

ColourPicture colourPicture(Image grey) {
  Image neutral((grey.width + 1) / 2, (grey.height + 1) / 2);
  std::ranges::fill(neutral.pixels, 128);
  return {std::move(grey), neutral, neutral};
}

}  // namespace micc
