#include "libmicc/video/picture.h"

#include "libmicc/video/studio_range.h"

namespace micc {

Image PictureMaker::make(const AVFrame& frame, Orientation orientation, int area) {
  const FramePtr converted =
      hasOwnPlane(formatOf(frame), 0) ? nullptr : converter_.convert(frame, AV_PIX_FMT_GRAY8, track_.path);
  const Plane luma = planeOf(converted ? *converted : frame, 0, Narrowing::kTruncate, grey_);
  const Size size = sizeWithin(sizeWithin(shownSize(track_, frame, orientation), area_), area);
  if (int64_t{size.width} * size.height > kMaxStillPixels) throw tooManyPixels(track_.path, kMaxStillPixels);
  Image picture = resample(luma, size, orientation);
  if (hasStudioRange(frame)) widenLuma(picture);
  return picture;
}

}  // namespace micc
