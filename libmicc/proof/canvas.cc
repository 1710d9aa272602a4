#include "libmicc/proof/canvas.h"

#include <algorithm>
#include <cmath>

#include "libmicc/io/cpu.h"

namespace micc {
namespace {

constexpr int kNeutralChroma = 128;
constexpr int kStudioBlack = 16;

Size sizeOf(Plane plane) { return {plane.width, plane.height}; }

Size swappedIf(bool swap, Size size) { return swap ? Size{size.height, size.width} : size; }

// Coders want sides that are even.
int evenSide(double length) { return std::max(2, 2 * static_cast<int>(std::lround(length / 2))); }

// A length in the brightness plane, in a colour plane.
int chromaSide(int length, int chroma, int luma) { return (int64_t{length} * chroma + luma / 2) / luma; }

MICC_VECTORISED void mapLevels(Image& image, float from, float to, float gain) {
  uint8_t* pixels = image.pixels.data();
  const size_t count = image.pixels.size();
  const float offset = to - from * gain + 0.5F;  // the half rounds
#pragma omp simd
  for (size_t i = 0; i < count; ++i) {
    const int level = static_cast<int>(pixels[i] * gain + offset);
    pixels[i] = level < 0 ? 0 : level > 255 ? 255 : level;
  }
}

void changeRange(Image& image, bool luma, bool to_full) {
  const float gain = (luma ? 219.0F : 224.0F) / 255;
  const float studio = luma ? kStudioBlack : kNeutralChroma;
  const float full = luma ? 0 : kNeutralChroma;
  to_full ? mapLevels(image, studio, full, 1 / gain) : mapLevels(image, full, studio, gain);
}

// As FFmpeg's filters do, it leaves an even number of pixels to the left and above.
Image surrounded(Plane picture, Size size, int step, uint8_t level) {
  Image image(size.width, size.height);
  std::ranges::fill(image.pixels, level);
  const int left = (size.width - picture.width) / (2 * step) * step;
  const int top = (size.height - picture.height) / (2 * step) * step;
  for (int y = 0; y < picture.height; ++y)
    std::copy_n(picture.row(y), picture.width, image.row(top + y) + left);
  return image;
}

}  // namespace

SharedGrid gridOf(const Frame& own, const Frame& other, Framing framing) {
  const bool upright = own.orientation != other.orientation;
  const bool swap = upright && own.orientation.transpose;
  if (!upright && own.orientation.transpose) std::swap(framing.width, framing.height);
  const Size luma = swappedIf(swap, sizeOf(own.planes[0]));
  const Size chroma = own.planes[1].data ? swappedIf(swap, sizeOf(own.planes[1]))
                                         : Size{(luma.width + 1) / 2, (luma.height + 1) / 2};
  const auto side = [](int length, double share) { return share == 1 ? length : evenSide(length * share); };
  const Size picture = {side(luma.width, framing.width), side(luma.height, framing.height)};
  const Size size = {std::max(luma.width, picture.width), std::max(luma.height, picture.height)};
  const Size colour = {chromaSide(size.width, chroma.width, luma.width),
                       chromaSide(size.height, chroma.height, luma.height)};
  return {{size, colour, luma, own.full_range, upright}, {size, colour, picture, own.full_range, upright}};
}

Drawing Canvas::draw(const Frame& frame, int planes) {
  struct Pixels {
    std::shared_ptr<const void> frame;
    std::array<Image, 3> images = {};
  };
  const auto pixels = std::make_shared<Pixels>(Pixels{frame.owner});
  Drawing drawing{frame.planes, pixels};
  for (int number = 0; number < planes; ++number) {
    const bool luma = number == 0;
    const Size size = luma ? layout_.size : layout_.chroma;
    const Size picture = {chromaSide(layout_.picture.width, size.width, layout_.size.width),
                          chromaSide(layout_.picture.height, size.height, layout_.size.height)};
    Plane& plane = drawing.planes[number];
    Image& image = pixels->images[number];
    const auto replace = [&](Image made) { plane = planeOf(image = std::move(made)); };
    if (plane.data && layout_.upright && frame.orientation != Orientation{})
      replace(resample(plane, swappedIf(frame.orientation.transpose, sizeOf(plane)), frame.orientation));
    if (plane.data && sizeOf(plane) != picture) replace(scalers_[!luma].scale(plane, picture));
    if (plane.data && frame.full_range != layout_.full_range) {
      if (image.pixels.empty()) replace(resample(plane, picture));
      changeRange(image, luma, layout_.full_range);
    }
    const uint8_t blank = !luma ? kNeutralChroma : layout_.full_range ? 0 : kStudioBlack;
    if (!plane.data || picture != size)
      replace(surrounded(plane.data ? plane : Plane(), size, size == layout_.size ? 2 : 1, blank));
  }
  return drawing;
}

}  // namespace micc
