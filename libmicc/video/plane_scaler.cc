#include "libmicc/video/plane_scaler.h"

#include <array>

extern "C" {
#include <libswscale/swscale.h>
}

#include "libmicc/video/libav.h"

namespace micc {

void PlaneScaler::Release::operator()(SwsContext* context) const { sws_freeContext(context); }

Image PlaneScaler::scale(Plane source, Size size) {
  const LogWatch silence(nullptr);
  const int filter = size.width > source.width ? SWS_LANCZOS : SWS_BICUBIC;
  context_.reset(allocated(sws_getCachedContext(context_.release(), source.width, source.height,
                                                AV_PIX_FMT_GRAY8, size.width, size.height, AV_PIX_FMT_GRAY8,
                                                filter, nullptr, nullptr, nullptr)));
  // libswscale writes whole vectors, which run on into the next row.
  constexpr int kOverrunBytes = 64;
  Image image(size.width, size.height + (kOverrunBytes + size.width - 1) / size.width);
  const std::array<const uint8_t*, 4> from = {source.data};
  const std::array<int, 4> from_strides = {static_cast<int>(source.stride)};
  const std::array<uint8_t*, 4> to = {image.pixels.data()};
  const std::array<int, 4> to_strides = {size.width};
  withMemory(sws_scale(context_.get(), from.data(), from_strides.data(), 0, source.height, to.data(),
                       to_strides.data()));
  image.height = size.height;
  image.pixels.resize(static_cast<size_t>(size.width) * size.height);
  return image;
}

}  // namespace micc
