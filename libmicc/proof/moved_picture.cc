#include "libmicc/proof/moved_picture.h"

#include <algorithm>

#include "libmicc/proof/cells.h"

namespace micc {
namespace {

// In a picture of this many pixels, things move at most this far within a few frames.
constexpr int kMovedArea = 256 * 144;
constexpr int kMostMove = 12;

Image withMargin(const Image& image, int margin) {
  Image wider(image.width + 2 * margin, image.height + 2 * margin);
  for (int y = 0; y < wider.height; ++y) {
    const uint8_t* row = image.row(std::clamp(y - margin, 0, image.height - 1));
    for (int x = 0; x < wider.width; ++x) wider.row(y)[x] = row[std::clamp(x - margin, 0, image.width - 1)];
  }
  return wider;
}

// Of each square of 3x3 cells.
CellMap largestAround(const CellMap& cells) {
  CellMap largest = cells;
  for (const size_t step : {1, cells.size.width}) {
    for (int pass = 0; pass < 2; ++pass) {
      for (size_t i = 0; i + step < largest.values.size(); ++i) {
        if (step > 1 || (i + 1) % cells.size.width != 0)
          largest.values[i] = std::max(largest.values[i], largest.values[i + step]);
      }
    }
  }
  return largest;
}

}  // namespace

float distanceAfterMoving(Plane own, Plane kept) {
  const Size size = sizeWithin({own.width, own.height}, kMovedArea);
  const Image picture = resample(own, size);
  const Image source = withMargin(resample(kept, size), kMostMove);
  CellMap least;
  for (int y = 0; y <= 2 * kMostMove; ++y) {
    for (int x = 0; x <= 2 * kMostMove; ++x) {
      const Plane moved{source.row(y) + x, size.width, size.height, source.width};
      CellMap found = largestAround(cellDifferences(planeOf(picture), moved).distance);
      for (size_t i = 0; i < least.values.size(); ++i)
        found.values[i] = std::min(found.values[i], least.values[i]);
      least = std::move(found);
    }
  }
  return largestDeviation(least);
}

}  // namespace micc
