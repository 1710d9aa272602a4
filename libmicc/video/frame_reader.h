// Decoding every frame of a video, in colour and at its full size.
#pragma once

#include <array>
#include <memory>
#include <optional>
#include <string>

#include "libmicc/video/video.h"

namespace micc {

// What a frame's pixels hold that its 8-bit planes do not show.
struct PixelTraits {
  int bits = 8;
  unsigned hdr = 0;  // a bit for each kind of curve, gamut and dynamic metadata
  bool transparent = false;
  bool interlaced = false;
  bool captions = false;  // a broadcast's closed captions
};

// Cheap to copy, and valid for as long as it is held.
struct Frame {
  double time = 0;  // on the same clock as keyframes
  // Y, Cb and Cr in 8 bits as they are stored: not turned, and with the file's own chroma subsampling. Grey
  // has no Cb and Cr (null data). RGB and palettes are converted to 4:4:4.
  std::array<Plane, 3> planes;
  bool full_range = false;  // black is 0 and white 255, not 16 and 235
  bool exact = false;       // the planes are the decoder's own samples, and all of them
  Orientation orientation;
  Size shown;  // as a player shows it: turned, and with square pixels
  PixelTraits traits;
  std::shared_ptr<const void> owner;  // of the planes
};

struct FrameOptions {
  int threads = 1;
  Heartbeat heartbeat = {};
};

// Throws what readKeyframes() throws.
class FrameReader {
 public:
  FrameReader(const std::string& path, const FrameOptions& options);
  ~FrameReader();

  // Passes over what is not needed for the frames from `time` on, by the file's index where it has one. The
  // next frame is the first at or after `time`. Times stay exact. Only forward.
  void skipTo(double time);

  // In the order of showing. Planar 8-bit frames are not copied.
  std::optional<Frame> next();

  // Whether the codec keeps its input exactly: FFV1, raw video, PNG, H.264 in its lossless mode and so on.
  // Some codecs tell only with their first frame.
  bool isLossless() const;

  // Whether further picture tracks or programmes have been met. Their frames come after the first one's, each
  // track on its own stretch of the clock, which is not how a player shows them. Certain only at the end.
  bool hasFurtherPictures() const;

  // What the header says, or at the end what the file held, and the size of the last frame. `damage` is set
  // if any frame so far, after the first that could be shown, was missing, refused or concealed.
  VideoFacts facts() const;

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace micc
