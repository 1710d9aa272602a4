#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

namespace micc {

// A grey picture with square pixels: rows from the top, without padding, 0 black and 255 white.
struct Image {
  int width = 0;
  int height = 0;
  std::vector<uint8_t> pixels;

  Image() = default;
  Image(int columns, int rows) : width(columns), height(rows), pixels(static_cast<size_t>(columns) * rows) {}

  uint8_t* row(int y) { return pixels.data() + static_cast<size_t>(y) * width; }
  const uint8_t* row(int y) const { return pixels.data() + static_cast<size_t>(y) * width; }
  bool operator==(const Image&) const = default;
};

// Borrowed pixels. `stride` is the distance from one row to the next, and may be negative.
struct Plane {
  const uint8_t* data = nullptr;
  int width = 0;
  int height = 0;
  ptrdiff_t stride = 0;

  const uint8_t* row(int y) const { return data + y * stride; }
};

inline Plane planeOf(const Image& image) {
  return {image.pixels.data(), image.width, image.height, image.width};
}

struct Size {
  int width = 0;
  int height = 0;

  bool operator==(const Size&) const = default;
};

// One of the eight ways to lay a picture on a screen. The flips come first.
struct Orientation {
  bool flip_columns = false;  // left becomes right
  bool flip_rows = false;     // top becomes bottom
  bool transpose = false;     // rows become columns

  bool operator==(const Orientation&) const = default;
};

// The size of the same shape that has about `area` pixels; `size` itself if it is smaller or `area` is 0.
Size sizeWithin(Size size, int area);

// `source` turned and then brought to `size`. Each pixel is the mean of the area that it covers.
Image resample(Plane source, Size size, Orientation orientation = {});

// `image` reduced to about `area` pixels by averaging over areas, with its shape kept and its edges where
// they were. A smaller image is returned as it is. Needs no FFmpeg, and is the same on every processor.
Image shrink(const Image& image, int area);

}  // namespace micc
