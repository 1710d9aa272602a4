// Small colour pictures for people to look at. Needs no FFmpeg.
#pragma once

#include <array>

#include "libmicc/video/frame_reader.h"

namespace micc {

// Y, Cb and Cr in full range, as in JPEG. The last two have half the width and height, rounded up.
using ColourPicture = std::array<Image, 3>;

// As sizeWithin(), with sides that are even.
Size evenSizeWithin(Size size, int area);

// Upright, and brought to `size`.
ColourPicture colourPicture(const Frame& frame, Size size);
ColourPicture colourPicture(Image grey);

}  // namespace micc
