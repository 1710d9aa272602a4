// Reading the pixels of decoded frames, whatever their format.
#pragma once

#include <array>
#include <vector>

#include "libmicc/video/track.h"

extern "C" {
#include <libavutil/pixdesc.h>
}

struct SwsContext;

namespace micc {

const AVPixFmtDescriptor& formatOf(const AVFrame& frame);

// Whether a component of grey or YUV has a plane to itself, of integers with 8 to 16 bits.
bool hasOwnPlane(const AVPixFmtDescriptor& format, int component);

bool hasStudioRange(const AVFrame& frame);

// As a player shows it: turned, and with square pixels.
Size shownSize(const Track& track, const AVFrame& frame, Orientation orientation);

enum class Narrowing { kTruncate, kRound };

// A component that has its own plane, in 8 bits. Deeper ones are narrowed into `storage`.
Plane planeOf(const AVFrame& frame, int component, Narrowing narrowing, std::vector<uint8_t>& storage);

class PixelConverter {
 public:
  // To a planar format of the same size. The range of YUV is left as it is, and RGB comes out in full range.
  FramePtr convert(const AVFrame& frame, AVPixelFormat to, const std::string& path);

 private:
  struct Release {
    void operator()(SwsContext* context) const;
  };

  std::unique_ptr<SwsContext, Release> context_;
  std::array<int, 4> made_for_ = {};
};

}  // namespace micc
