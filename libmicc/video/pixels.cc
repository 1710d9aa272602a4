#include "libmicc/video/pixels.h"

#include <algorithm>
#include <cmath>

extern "C" {
#include <libavutil/hwcontext.h>
#include <libswscale/swscale.h>
}

#include "libmicc/io/cpu.h"

namespace micc {
namespace {

// Anamorphic film is 2:1. A far larger ratio is a broken header, which players ignore too.
constexpr double kMostSampleAspect = 8;

// Multiplying keeps the arithmetic in 16 bits, where a shift by a variable would not.
MICC_VECTORISED void narrowRow(const uint16_t* from, int count, int shift, bool big_endian, uint16_t rounding,
                               uint8_t* to) {
  const auto high_gain = static_cast<uint16_t>(big_endian ? 0 : 256 >> shift);
  const auto low_gain = static_cast<uint16_t>(big_endian ? 256 >> shift : 0);
  const auto most = static_cast<uint16_t>(UINT16_MAX - rounding);
#pragma omp simd
  for (int x = 0; x < count; ++x) {
    const auto swapped = static_cast<uint16_t>(from[x] << 8 | from[x] >> 8);
    const auto level = static_cast<uint16_t>(from[x] * high_gain + swapped * low_gain);
    to[x] = static_cast<uint16_t>((level < most ? level : most) + rounding) >> 8;
  }
}

}  // namespace

const AVPixFmtDescriptor& formatOf(const AVFrame& frame) {
  if (frame.hw_frames_ctx)
    return *av_pix_fmt_desc_get(
        reinterpret_cast<const AVHWFramesContext*>(frame.hw_frames_ctx->data)->sw_format);
  return *av_pix_fmt_desc_get(static_cast<AVPixelFormat>(frame.format));
}

bool hasOwnPlane(const AVPixFmtDescriptor& format, int component) {
  constexpr uint64_t kOtherLayouts =
      AV_PIX_FMT_FLAG_RGB | AV_PIX_FMT_FLAG_PAL | AV_PIX_FMT_FLAG_BITSTREAM | AV_PIX_FMT_FLAG_FLOAT;
  const AVComponentDescriptor& own = format.comp[component];
  return !(format.flags & kOtherLayouts) && own.plane == component && own.offset == 0 && own.depth >= 8 &&
         own.depth <= 16 && own.step == (own.depth + 7) / 8;
}

bool hasStudioRange(const AVFrame& frame) {
  const AVPixFmtDescriptor& format = formatOf(frame);
  if (format.flags & (AV_PIX_FMT_FLAG_RGB | AV_PIX_FMT_FLAG_PAL)) return false;
  if (std::string_view(format.name).starts_with("yuvj")) return false;
  if (frame.color_range == AVCOL_RANGE_UNSPECIFIED) return format.nb_components >= 3;
  return frame.color_range == AVCOL_RANGE_MPEG;
}

Size shownSize(const Track& track, const AVFrame& frame, Orientation orientation) {
  const AVRational stated = track.sample_aspect.num > 0 ? track.sample_aspect : frame.sample_aspect_ratio;
  const double aspect = stated.den > 0 ? av_q2d(stated) : 1;
  const bool believable = aspect >= 1 / kMostSampleAspect && aspect <= kMostSampleAspect;
  const int width =
      believable ? std::max(1, static_cast<int>(std::lround(frame.width * aspect))) : frame.width;
  return orientation.transpose ? Size{frame.height, width} : Size{width, frame.height};
}

Plane planeOf(const AVFrame& frame, int component, Narrowing narrowing, std::vector<uint8_t>& storage) {
  const AVPixFmtDescriptor& format = formatOf(frame);
  const Plane stored{frame.data[component], AV_CEIL_RSHIFT(frame.width, component ? format.log2_chroma_w : 0),
                     AV_CEIL_RSHIFT(frame.height, component ? format.log2_chroma_h : 0),
                     frame.linesize[component]};
  const AVComponentDescriptor& own = format.comp[component];
  if (own.depth == 8) return stored;
  const ptrdiff_t stride = stored.width;
  storage.resize(stride * stored.height);
  for (int y = 0; y < stored.height; ++y) {
    narrowRow(reinterpret_cast<const uint16_t*>(stored.row(y)), stored.width, own.shift + own.depth - 8,
              format.flags & AV_PIX_FMT_FLAG_BE, narrowing == Narrowing::kRound ? 128 : 0,
              &storage[y * stride]);
  }
  return {storage.data(), stored.width, stored.height, stride};
}

void PixelConverter::Release::operator()(SwsContext* context) const { sws_freeContext(context); }

FramePtr PixelConverter::convert(const AVFrame& frame, AVPixelFormat to, const std::string& path) {
  const auto from = static_cast<AVPixelFormat>(frame.format);
  if (const std::array<int, 4> wanted = {frame.width, frame.height, from, to}; wanted != made_for_) {
    // Without the last flag, colour is taken from every second pixel of RGB.
    const int flags = SWS_POINT | SWS_BITEXACT | (to == AV_PIX_FMT_GRAY8 ? 0 : SWS_FULL_CHR_H_INP);
    context_.reset(sws_getContext(frame.width, frame.height, from, frame.width, frame.height, to, flags,
                                  nullptr, nullptr, nullptr));
    if (!context_)
      throw FileError(path, std::string("cannot convert ") + av_get_pix_fmt_name(from) + " pixels");
    const int* weights = sws_getCoefficients(SWS_CS_DEFAULT);
    sws_setColorspaceDetails(context_.get(), weights, 1, weights, 1, 0, 1 << 16, 1 << 16);
    made_for_ = wanted;
  }
  FramePtr result(allocated(av_frame_alloc()));
  result->format = to;
  result->width = frame.width;
  result->height = frame.height;
  if (withMemory(av_frame_get_buffer(result.get(), 0)) < 0) throw tooManyPixels(path, kMaxStillPixels);
  withMemory(
      sws_scale(context_.get(), frame.data, frame.linesize, 0, frame.height, result->data, result->linesize));
  return result;
}

}  // namespace micc
