#include "libmicc/video/jpeg.h"

#include <algorithm>
#include <stdexcept>

#include "libmicc/video/libav.h"

namespace micc {

std::string encodeJpeg(const ColourPicture& planes) {
  // From 2 to 31. This is about quality 70 elsewhere.
  constexpr int kQuantiser = 6;
  const LogWatch silence(nullptr);
  const CodecPtr codec(allocated(avcodec_alloc_context3(avcodec_find_encoder(AV_CODEC_ID_MJPEG))));
  const FramePtr picture(allocated(av_frame_alloc()));
  picture->width = codec->width = planes[0].width;
  picture->height = codec->height = planes[0].height;
  picture->format = codec->pix_fmt = AV_PIX_FMT_YUVJ420P;
  picture->quality = kQuantiser * FF_QP2LAMBDA;
  codec->color_range = AVCOL_RANGE_JPEG;
  codec->time_base = {1, 1};
  codec->flags |= AV_CODEC_FLAG_QSCALE | AV_CODEC_FLAG_BITEXACT;
  const auto require = [](int status) {
    if (withMemory(status) < 0) throw std::runtime_error("FFmpeg cannot write JPEG pictures");
  };
  require(av_frame_get_buffer(picture.get(), 0));
  for (int number = 0; number < 3; ++number) {
    const Image& plane = planes[number];
    for (ptrdiff_t y = 0; y < plane.height; ++y)
      std::copy_n(plane.row(y), plane.width, picture->data[number] + y * picture->linesize[number]);
  }
  const PacketPtr packet = newPacket();
  require(avcodec_open2(codec.get(), nullptr, nullptr));
  require(avcodec_send_frame(codec.get(), picture.get()));
  require(avcodec_receive_packet(codec.get(), packet.get()));
  return std::string(bytesOf(*packet));
}

}  // namespace micc
