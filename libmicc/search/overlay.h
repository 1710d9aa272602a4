// Stickers, captions and logos that stand still on a moving picture.
#pragma once

#include <optional>
#include <span>

#include "libmicc/search/homography.h"
#include "libmicc/video/image.h"

namespace micc {

class Overlay {
 public:
  // From some frames of one video, which are of one size and not empty. nullopt if little stands still, or
  // if little else moves, as before a fixed camera.
  static std::optional<Overlay> find(std::span<const Image> frames);

  // Of the picture as the unit square.
  bool covers(Point point) const;
  double share() const;

  // Fills the covered pixels smoothly from those around them. A picture of another size is left as it is.
  void erase(Image& picture) const;

 private:
  explicit Overlay(Image mask) : mask_(std::move(mask)) {}

  Image mask_;  // 1 where covered
};

}  // namespace micc
