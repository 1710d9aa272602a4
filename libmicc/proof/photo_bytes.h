// Accounting for every byte of a still image, without decoding it. A byte codes the main picture, or is
// structure that is known to carry nothing, or is part of an item that the kept file must have too.
#pragma once

#include <array>
#include <optional>
#include <string_view>

#include "libmicc/proof/items.h"

namespace micc {

constexpr std::string_view kFurtherPictures = "further pictures, such as a gain map or a depth map";
constexpr std::string_view kXmpTags = "XMP tags";
constexpr std::string_view kPreviewPicture = "a preview picture of its own";

// A JPEG's quantiser steps for one plane, row by row from the lowest frequency.
using JpegSteps = std::array<float, 64>;

// The coding of the main picture.
struct PhotoSignal {
  uint64_t hash = 0;
  uint64_t bytes = 0;
  bool lossless = false;
  std::array<std::optional<JpegSteps>, 3> steps = {};  // for Y, Cb and Cr

  void add(ByteCursor coded) {
    hash = coded.hash(hash);
    bytes += coded.size();
  }
};

// A damaged file, or one of an unknown format, gets an item that only the same bytes have.
PhotoSignal siftPhoto(std::string_view file, Items& items);

// These throw MalformedBytes.
PhotoSignal siftJpeg(std::string_view file, Items& items);
PhotoSignal siftPng(std::string_view file, Items& items);
PhotoSignal siftHeif(std::string_view file, Items& items);

// Each tag is an item, whatever the container and the byte order. Tags that only describe the coded picture
// are left out.
void addExifItems(std::string_view exif, Items& items);
// An ICC profile is an item unless it is sRGB, which a picture without one is taken to be.
void addProfileItem(std::string_view profile, Items& items);

}  // namespace micc
