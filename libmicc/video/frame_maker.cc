#include "libmicc/video/frame_maker.h"

#include <algorithm>

#include "libmicc/video/nal_units.h"
#include "libmicc/video/orientation.h"

namespace micc {
namespace {

struct FrameStorage {
  FramePtr frame;
  std::array<std::vector<uint8_t>, 3> narrowed;
};

bool hasSideData(const AVFrame& frame, AVFrameSideDataType type) {
  return av_frame_get_side_data(&frame, type) != nullptr;
}

unsigned hdrFeatures(const AVFrame& frame) {
  const AVColorPrimaries gamut = frame.color_primaries;
  unsigned features = 0;
  for (const bool feature :
       {frame.color_trc == AVCOL_TRC_SMPTE2084, frame.color_trc == AVCOL_TRC_ARIB_STD_B67,
        gamut == AVCOL_PRI_BT2020 || gamut == AVCOL_PRI_SMPTE431 || gamut == AVCOL_PRI_SMPTE432,
        hasSideData(frame, AV_FRAME_DATA_DYNAMIC_HDR_PLUS),
        hasSideData(frame, AV_FRAME_DATA_DOVI_RPU_BUFFER)})
    features = 2 * features + feature;
  return features;
}

// Many files, and all GIFs, have an alpha channel that they do not use.
bool showsThrough(const AVFrame& frame) {
  const AVPixFmtDescriptor& format = formatOf(frame);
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

bool isInterlaced(const AVFrame& frame) {
#ifdef AV_FRAME_FLAG_INTERLACED
  return frame.flags & AV_FRAME_FLAG_INTERLACED;
#else
  return frame.interlaced_frame;
#endif
}

AVPixelFormat planarFormat(const AVPixFmtDescriptor& format, bool rgb, bool grey) {
  if (grey) return AV_PIX_FMT_GRAY8;
  if (rgb || format.log2_chroma_w == 0) return AV_PIX_FMT_YUV444P;
  return format.log2_chroma_h == 0 ? AV_PIX_FMT_YUV422P : AV_PIX_FMT_YUV420P;
}

}  // namespace

void FrameMaker::note(const AVPacket& packet) {
  if (track_->still) orientation_ = exifOrientation(bytesOf(packet));
  // WebM keeps an alpha channel beside the picture, where the decoder does not look. Such an addition starts
  // with a big-endian number for its kind.
  constexpr size_t kKindBytes = 8;
  constexpr uint8_t kAlphaKind = 1;
  size_t size = 0;
  const uint8_t* addition = av_packet_get_side_data(&packet, AV_PKT_DATA_MATROSKA_BLOCKADDITIONAL, &size);
  alpha_beside_ |= size > kKindBytes && addition[kKindBytes - 1] == kAlphaKind;
}

Frame FrameMaker::make(AVFrame& decoded, double time) {
  const AVPixFmtDescriptor& format = formatOf(decoded);
  const bool rgb = format.flags & (AV_PIX_FMT_FLAG_RGB | AV_PIX_FMT_FLAG_PAL);
  const bool grey = !rgb && format.nb_components < 3;
  const bool planar = hasOwnPlane(format, 0) && (grey || hasOwnPlane(format, 1));
  Frame frame;
  frame.time = time;
  frame.full_range = !hasStudioRange(decoded);
  frame.orientation = orientation_;
  frame.shown = shownSize(*track_, decoded, orientation_);
  frame.traits = {.bits = std::max(8, format.comp[0].depth),
                  .hdr = hdrFeatures(decoded),
                  .transparent = alpha_beside_ || showsThrough(decoded),
                  .interlaced = isInterlaced(decoded),
                  .captions = hasSideData(decoded, AV_FRAME_DATA_A53_CC)};
  frame.exact = !rgb && frame.traits.bits == 8 && !frame.traits.transparent;

  const auto storage = std::make_shared<FrameStorage>();
  if (planar) {
    storage->frame.reset(allocated(av_frame_alloc()));
    av_frame_move_ref(storage->frame.get(), &decoded);
  } else {
    storage->frame = converter_.convert(decoded, planarFormat(format, rgb, grey), track_->path);
  }
  for (int number = 0; number < (grey ? 1 : 3); ++number)
    frame.planes[number] = planeOf(*storage->frame, number, Narrowing::kRound, storage->narrowed[number]);
  if (!storage->narrowed[0].empty()) storage->frame.reset();
  frame.owner = storage;
  return frame;
}

bool isLosslessCoding(const Track& track, const AVCodecContext& codec, const AVFrame* frame) {
  // x265 gives a lossless stream level 8.5, which has no limit on its bit rate.
  constexpr int kUnlimitedHevcLevel = 255;
  // A palette has lost colours before the codec sees them.
  if (codec.codec_id == AV_CODEC_ID_GIF || codec.pix_fmt == AV_PIX_FMT_PAL8) return false;
  if (codec.codec_id == AV_CODEC_ID_H264) return isLosslessH264(extradataOf(*track.parameters));
  if (codec.codec_id == AV_CODEC_ID_HEVC) return codec.level == kUnlimitedHevcLevel;
  const int properties = avcodec_descriptor_get(codec.codec_id)->props;
  if ((properties & AV_CODEC_PROP_LOSSLESS) && !(properties & AV_CODEC_PROP_LOSSY)) return true;
#ifdef AV_FRAME_FLAG_LOSSLESS
  return frame && (frame->flags & AV_FRAME_FLAG_LOSSLESS);
#else
  return frame && (codec.properties & FF_CODEC_PROPERTY_LOSSLESS);
#endif
}

}  // namespace micc
