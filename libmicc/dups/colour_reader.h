// Decoding every frame of a video, in colour and as a player shows it.
#pragma once

#include <array>
#include <memory>
#include <optional>
#include <string>

#include "libmicc/dups/pixel_traits.h"
#include "libmicc/video/video.h"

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

// As sizeWithin(), with sides that are even.
Size evenSizeWithin(Size size, int area);

// Throws what readKeyframes() throws.
class ColourReader {
 public:
  ColourReader(const std::string& path, const ColourOptions& options);
  ~ColourReader();

  // Passes over what is not needed for the frames from `time` on. It is read, but not decoded.
  void skipTo(double time);
  // The same without reading, by the file's index where it has one. Times can then be off by a frame or
  // two. Only before the first next().
  void seekTo(double time);

  // In the order of showing.
  std::optional<ColourFrame> next();

  // Whether a frame so far has carried a broadcast's closed captions.
  bool metCaptions() const;
  // Of the frames so far.
  const PixelTraits& traits() const;

  // What the header says, and the size of the last frame.
  VideoFacts facts() const;

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace micc
