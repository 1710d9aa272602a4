// Decoding every frame of a video, in colour and as a player shows it.
#pragma once

#include <array>
#include <memory>
#include <optional>
#include <string>

#include "libmicc/dups/pixel_traits.h"
#include "libmicc/video/colour_picture.h"

namespace micc {

struct ColourFrame {
  double time = 0;  // on the same clock as keyframes
  // Y, Cb and Cr in full range, as in JPEG. The last two have half the width and height.
  std::array<Image, 3> planes;
};

struct ColourOptions {
  Size size;  // even. If empty, frames keep their shape and have at most `area` pixels
  int area = 0;
  int threads = 1;
  Heartbeat heartbeat = {};
};

// Throws what readKeyframes() throws.
class ColourReader {
 public:
  ColourReader(const std::string& path, const ColourOptions& options)
      : options_(options), reader_(path, {options.threads, options.heartbeat}) {}

  // Passes over what is not needed for the frames from `time` on. It is read, but not decoded.
  void skipTo(double time) { reader_.skipTo(time); }

  // In the order of showing.
  std::optional<ColourFrame> next() {
    const std::optional<Frame> frame = reader_.next();
    if (!frame) return std::nullopt;
    met_captions_ |= frame->traits.captions;
    traits_.add(*frame);
    const Size size = options_.size.width > 0 ? options_.size : evenSizeWithin(frame->shown, options_.area);
    return ColourFrame{frame->time, colourPicture(*frame, size)};
  }

  // Of the frames so far.
  bool metCaptions() const { return met_captions_; }
  const PixelSummary& traits() const { return traits_; }

 private:
  ColourOptions options_;
  FrameReader reader_;
  bool met_captions_ = false;
  PixelSummary traits_;
};

}  // namespace micc
