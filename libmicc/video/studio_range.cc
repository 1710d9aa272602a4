#include "libmicc/video/studio_range.h"

#include "libmicc/io/cpu.h"

namespace micc {
namespace {

// The arithmetic stays within 16 bits.
MICC_VECTORISED void widenRange(uint8_t* pixels, size_t count, uint8_t top, uint16_t rounding) {
  constexpr uint8_t kBottom = 16;
  const auto span = static_cast<uint8_t>(top - kBottom);
  const auto gain = static_cast<uint16_t>(255 * 256 / span);
#pragma omp simd
  for (size_t at = 0; at < count; ++at) {
    const uint8_t above = pixels[at] < kBottom ? 0 : pixels[at] - kBottom;
    const uint8_t level = above > span ? span : above;
    pixels[at] = static_cast<uint16_t>(level * gain + rounding) >> 8;
  }
}

}  // namespace

void widenLuma(Image& image) { widenRange(image.pixels.data(), image.pixels.size(), 235, 128); }

void widenChroma(Image& image) { widenRange(image.pixels.data(), image.pixels.size(), 240, 192); }

}  // namespace micc
