// From a decoder's frame to a Frame.
#pragma once

#include "libmicc/video/frame_reader.h"
#include "libmicc/video/pixels.h"

namespace micc {

class FrameMaker {
 public:
  explicit FrameMaker(std::shared_ptr<const Track> track)
      : track_(std::move(track)), orientation_(track_->orientation) {}

  // Each packet, before it is decoded.
  void note(const AVPacket& packet);
  // Takes the frame's buffers.
  Frame make(AVFrame& decoded, double time);

 private:
  std::shared_ptr<const Track> track_;
  Orientation orientation_;
  bool alpha_beside_ = false;
  PixelConverter converter_;
};

// `frame` is the latest that `codec` has given, if there is one.
bool isLosslessCoding(const Track& track, const AVCodecContext& codec, const AVFrame* frame);

}  // namespace micc
