// What the pixels of two photos show: whether one is the other after resizing and coding, and nothing else.
#pragma once

#include <string_view>

#include "libmicc/proof/photo_bytes.h"
#include "libmicc/video/frame_reader.h"

namespace micc {

struct CodedPhoto {
  Frame frame;
  PhotoSignal signal;

  int64_t pixels() const { return int64_t{frame.planes[0].width} * frame.planes[0].height; }
};

// A child has lost to its coder what the other has. The other has inherited the flaws of a parent.
enum class Descent { kUnknown, kChild, kParent };

struct PhotoKinship {
  // What it has beyond coding noise, as a phrase of a Surplus. Empty if nothing.
  std::string_view difference = {};
  Descent descent = Descent::kUnknown;

  bool isPlainRecode() const { return difference.empty() && descent == Descent::kChild; }
};

// `own` has no more pixels than `other`, and is looked at in its own size.
PhotoKinship kinshipOf(const CodedPhoto& own, const CodedPhoto& other);

}  // namespace micc
