// From a decoded frame to the grey picture that a player would show.
#pragma once

#include "libmicc/video/container.h"

struct SwsContext;

namespace micc {

class PictureMaker {
 public:
  explicit PictureMaker(const Track& track) : track_(track) {}

  Size shownSize(const AVFrame& frame, Orientation orientation) const;
  // Reduced as the track's options say, and then to `area` unless that is 0.
  Image make(const AVFrame& frame, Orientation orientation, int area = 0);

 private:
  struct ConverterRelease {
    void operator()(SwsContext* converter) const;
  };

  Plane narrowed(const AVFrame& frame, int shift, bool big_endian);
  Plane converted(const AVFrame& frame);

  const Track& track_;
  std::unique_ptr<SwsContext, ConverterRelease> converter_;
  std::vector<uint8_t> grey_;
};

}  // namespace micc
