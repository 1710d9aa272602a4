#include "libmicc/dups/pixel_traits.h"

#include <algorithm>
#include <vector>

extern "C" {
#include <libavcodec/packet.h>
#include <libavutil/frame.h>
#include <libavutil/pixdesc.h>
}

#include "libmicc/dups/keep_choice.h"

namespace micc {
namespace {

unsigned hdrFeatures(const AVFrame& frame) {
  const auto has = [&](AVFrameSideDataType type) { return av_frame_get_side_data(&frame, type) != nullptr; };
  const AVColorPrimaries gamut = frame.color_primaries;
  unsigned features = 0;
  for (const bool feature :
       {frame.color_trc == AVCOL_TRC_SMPTE2084, frame.color_trc == AVCOL_TRC_ARIB_STD_B67,
        gamut == AVCOL_PRI_BT2020 || gamut == AVCOL_PRI_SMPTE431 || gamut == AVCOL_PRI_SMPTE432,
        has(AV_FRAME_DATA_DYNAMIC_HDR_PLUS), has(AV_FRAME_DATA_DOVI_RPU_BUFFER)})
    features = 2 * features + feature;
  return features;
}

// Many files, and all GIFs, have an alpha channel that they do not use.
bool showsThrough(const AVFrame& frame, const AVPixFmtDescriptor& format) {
  if (!(format.flags & AV_PIX_FMT_FLAG_ALPHA)) return false;
  const bool paletted = format.flags & AV_PIX_FMT_FLAG_PAL;
  const int last = format.nb_components - 1;
  const uint32_t opaque = paletted ? 255 : ~0U >> (32 - format.comp[last].depth);
  const auto isClear = [&](uint32_t value) {
    return (paletted ? reinterpret_cast<const uint32_t*>(frame.data[1])[value] >> 24 : value) != opaque;
  };
  std::vector<uint32_t> row(frame.width);
  for (int y = 0; y < frame.height; ++y) {
    av_read_image_line2(row.data(), const_cast<const uint8_t**>(frame.data), frame.linesize, &format, 0, y,
                        last, frame.width, 0, sizeof row[0]);
    if (std::ranges::any_of(row, isClear)) return true;
  }
  return false;
}

}  // namespace

void PixelTraits::add(const AVFrame& frame) {
  const AVPixFmtDescriptor& format = *av_pix_fmt_desc_get(static_cast<AVPixelFormat>(frame.format));
  bits_ = std::max(bits_, format.comp[0].depth);
  hdr_ |= hdrFeatures(frame);
  transparent_ = transparent_ || showsThrough(frame, format);
  if (format.nb_components >= 3 || format.flags & AV_PIX_FMT_FLAG_PAL)
    chroma_share_ = std::max(chroma_share_, 1.0 / (1 << (format.log2_chroma_w + format.log2_chroma_h)));
  pixels_ = std::max(pixels_, 1.0 * frame.width * frame.height);
}

void PixelTraits::add(const AVPacket& packet) {
  // It starts with a big-endian number for its kind.
  constexpr size_t kKindBytes = 8;
  constexpr uint8_t kAlphaKind = 1;
  size_t size = 0;
  const uint8_t* addition = av_packet_get_side_data(&packet, AV_PKT_DATA_MATROSKA_BLOCKADDITIONAL, &size);
  transparent_ = transparent_ || (size > kKindBytes && addition[kKindBytes - 1] == kAlphaKind);
}

LossKind PixelTraits::lossBeside(const PixelTraits& kept) const {
  if (hdr_ & ~kept.hdr_) return LossKind::kHdr;
  if (bits_ > kept.bits_) return LossKind::kDepth;
  if (transparent_ && !kept.transparent_) return LossKind::kTransparency;
  // If the kept file is grey, any colour has shown in the frames.
  const bool finer = kept.chroma_share_ > 0 && chroma_share_ > kept.chroma_share_ &&
                     hasClearlyMorePixels(chroma_share_ * pixels_, kept.chroma_share_ * kept.pixels_);
  return finer ? LossKind::kChroma : LossKind::kNothing;
}

}  // namespace micc
