#include "libmicc/dups/pixel_traits.h"

#include <algorithm>

#include "libmicc/dups/keep_choice.h"

namespace micc {

void PixelSummary::add(const Frame& frame) {
  bits_ = std::max(bits_, frame.traits.bits);
  hdr_ |= frame.traits.hdr;
  transparent_ |= frame.traits.transparent;
  const double pixels = 1.0 * frame.planes[0].width * frame.planes[0].height;
  chroma_share_ = std::max(chroma_share_, 1.0 * frame.planes[1].width * frame.planes[1].height / pixels);
  pixels_ = std::max(pixels_, pixels);
}

LossKind PixelSummary::lossBeside(const PixelSummary& kept) const {
  if (hdr_ & ~kept.hdr_) return LossKind::kHdr;
  if (bits_ > kept.bits_) return LossKind::kDepth;
  if (transparent_ && !kept.transparent_) return LossKind::kTransparency;
  // If the kept file is grey, any colour has shown in the frames.
  const bool finer = kept.chroma_share_ > 0 && chroma_share_ > kept.chroma_share_ &&
                     hasClearlyMorePixels(chroma_share_ * pixels_, kept.chroma_share_ * kept.pixels_);
  return finer ? LossKind::kChroma : LossKind::kNothing;
}

}  // namespace micc
