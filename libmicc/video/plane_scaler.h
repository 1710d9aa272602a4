// Resizing with the filters that video is usually resized with. resample() is quicker, but blurs a little.
#pragma once

#include <memory>

#include "libmicc/video/image.h"

struct SwsContext;

namespace micc {

// Keeps its tables for as long as the sizes stay the same.
class PlaneScaler {
 public:
  // Bicubic when it reduces, and Lanczos when it enlarges.
  Image scale(Plane source, Size size);

 private:
  struct Release {
    void operator()(SwsContext* context) const;
  };

  std::unique_ptr<SwsContext, Release> context_;
};

}  // namespace micc
