#include "libmicc/video/picture.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>

extern "C" {
#include <libavutil/pixdesc.h>
#include <libswscale/swscale.h>
}

#include "libmicc/io/cpu.h"

namespace micc {
namespace {

// Anamorphic film is 2:1. A far larger ratio is a broken header, which players ignore too.
constexpr double kMostSampleAspect = 8;
// libswscale writes whole vectors.
constexpr int kRowAlignment = 64;

// Studio range has black at 16 and white at 235.
MICC_VECTORISED void widenStudioRange(uint8_t* pixels, size_t count) {
  constexpr uint8_t kBlack = 16;
  constexpr uint8_t kWhite = 235;
  constexpr uint16_t kGain = 255 * 256 / (kWhite - kBlack);
#pragma omp simd
  for (size_t at = 0; at < count; ++at) {
    const uint8_t above = pixels[at] < kBlack ? 0 : pixels[at] - kBlack;
    const uint8_t level = above > kWhite - kBlack ? kWhite - kBlack : above;
    pixels[at] = static_cast<uint16_t>(level * kGain + 128) >> 8;
  }
}

// Multiplying keeps the arithmetic in 16 bits, where a shift by a variable would not.
MICC_VECTORISED void narrowRow(const uint16_t* from, int count, int shift, bool big_endian, uint8_t* to) {
  const auto high_gain = static_cast<uint16_t>(big_endian ? 0 : 256 >> shift);
  const auto low_gain = static_cast<uint16_t>(big_endian ? 256 >> shift : 0);
#pragma omp simd
  for (int x = 0; x < count; ++x) {
    const auto swapped = static_cast<uint16_t>(from[x] << 8 | from[x] >> 8);
    to[x] = static_cast<uint16_t>(from[x] * high_gain + swapped * low_gain) >> 8;
  }
}

// Whether the first plane holds brightness alone, as integers.
bool hasLumaPlane(const AVPixFmtDescriptor& format) {
  constexpr uint64_t kOtherLayouts =
      AV_PIX_FMT_FLAG_RGB | AV_PIX_FMT_FLAG_PAL | AV_PIX_FMT_FLAG_BITSTREAM | AV_PIX_FMT_FLAG_FLOAT;
  const AVComponentDescriptor& luma = format.comp[0];
  return !(format.flags & kOtherLayouts) && luma.plane == 0 && luma.offset == 0 && luma.depth >= 8 &&
         luma.depth <= 16 && luma.step == (luma.depth + 7) / 8;
}

bool hasStudioRange(const AVFrame& frame, const AVPixFmtDescriptor& format) {
  if (format.flags & (AV_PIX_FMT_FLAG_RGB | AV_PIX_FMT_FLAG_PAL)) return false;
  if (std::string_view(format.name).starts_with("yuvj")) return false;
  if (frame.color_range == AVCOL_RANGE_UNSPECIFIED) return format.nb_components >= 3;
  return frame.color_range == AVCOL_RANGE_MPEG;
}

}  // namespace

void PictureMaker::ConverterRelease::operator()(SwsContext* converter) const { sws_freeContext(converter); }

Size PictureMaker::shownSize(const AVFrame& frame, Orientation orientation) const {
  const AVRational stated = track_.sample_aspect.num > 0 ? track_.sample_aspect : frame.sample_aspect_ratio;
  const double aspect = stated.den > 0 ? av_q2d(stated) : 1;
  const bool believable = aspect >= 1 / kMostSampleAspect && aspect <= kMostSampleAspect;
  const int width =
      believable ? std::max(1, static_cast<int>(std::lround(frame.width * aspect))) : frame.width;
  return orientation.transpose ? Size{frame.height, width} : Size{width, frame.height};
}

Image PictureMaker::make(const AVFrame& frame, Orientation orientation, int area) {
  const AVPixFmtDescriptor& format = *av_pix_fmt_desc_get(static_cast<AVPixelFormat>(frame.format));
  Plane luma{frame.data[0], frame.width, frame.height, frame.linesize[0]};
  if (!hasLumaPlane(format)) {
    luma = converted(frame);
  } else if (format.comp[0].depth > 8) {
    luma =
        narrowed(frame, format.comp[0].shift + format.comp[0].depth - 8, format.flags & AV_PIX_FMT_FLAG_BE);
  }
  const Size size = sizeWithin(sizeWithin(shownSize(frame, orientation), track_.options.area), area);
  if (int64_t{size.width} * size.height > kMaxStillPixels) throw tooManyPixels(track_.path, kMaxStillPixels);
  Image picture = resample(luma, size, orientation);
  if (hasStudioRange(frame, format)) widenStudioRange(picture.pixels.data(), picture.pixels.size());
  return picture;
}

Plane PictureMaker::narrowed(const AVFrame& frame, int shift, bool big_endian) {
  const ptrdiff_t stride = FFALIGN(frame.width, kRowAlignment);
  grey_.resize(stride * frame.height);
  for (ptrdiff_t y = 0; y < frame.height; ++y) {
    narrowRow(reinterpret_cast<const uint16_t*>(frame.data[0] + y * frame.linesize[0]), frame.width, shift,
              big_endian, grey_.data() + y * stride);
  }
  return {grey_.data(), frame.width, frame.height, stride};
}

// The range is left as it is: RGB comes out in full range, and make() widens the rest.
Plane PictureMaker::converted(const AVFrame& frame) {
  const auto format = static_cast<AVPixelFormat>(frame.format);
  converter_.reset(sws_getCachedContext(converter_.release(), frame.width, frame.height, format, frame.width,
                                        frame.height, AV_PIX_FMT_GRAY8, SWS_POINT | SWS_BITEXACT, nullptr,
                                        nullptr, nullptr));
  if (!converter_)
    throw FileError(track_.path, std::string("cannot convert ") + av_get_pix_fmt_name(format) + " pixels");
  const int* weights = sws_getCoefficients(SWS_CS_DEFAULT);
  sws_setColorspaceDetails(converter_.get(), weights, 1, weights, 1, 0, 1 << 16, 1 << 16);
  const std::array<int, 4> strides = {FFALIGN(frame.width, kRowAlignment)};
  grey_.resize(static_cast<size_t>(strides[0]) * (frame.height + 1));
  const std::array<uint8_t*, 4> planes = {grey_.data()};
  withMemory(sws_scale(converter_.get(), frame.data, frame.linesize, 0, frame.height, planes.data(),
                       strides.data()));
  return {grey_.data(), frame.width, frame.height, strides[0]};
}

}  // namespace micc
