#include "libmicc/search/overlay.h"

#include <gtest/gtest.h>

#include <cmath>

namespace micc {
namespace {

// Waves that move `pace` pixels a frame, perhaps under a bright sticker with writing in the top left quarter.
std::vector<Image> waves(double pace, bool sticker) {
  std::vector<Image> frames(8, Image(64, 40));
  for (size_t number = 0; number < frames.size(); ++number) {
    for (int y = 0; y < 40; ++y) {
      for (int x = 0; x < 64; ++x) {
        const bool covered = sticker && x >= 8 && x < 24 && y >= 6 && y < 16;
        const int letters = x % 4 < 2 && y > 7 && y < 14 ? 160 : 250;
        frames[number].row(y)[x] = covered ? letters : 90 + 40 * std::sin((x + y + pace * number) / 2);
      }
    }
  }
  return frames;
}

TEST(Overlay, CoversAStickerAndErasesNothingElse) {
  const std::vector<Image> frames = waves(3, true);
  const std::optional<Overlay> found = Overlay::find(frames);
  if (!found) FAIL();
  EXPECT_NEAR(found->share(), 18.0 * 12 / (64 * 40), 0.02);  // with a rim
  EXPECT_FALSE(found->covers({-0.1, 0.25}));
  Image bare = frames[0];
  found->erase(bare);
  for (int y = 0; y < bare.height; ++y) {
    for (int x = 0; x < bare.width; ++x) {
      ASSERT_NEAR(bare.row(y)[x], 90, 40) << x << ", " << y;
      if (found->covers({(x + 0.5) / bare.width, (y + 0.5) / bare.height})) continue;
      ASSERT_EQ(bare.row(y)[x], frames[0].row(y)[x]) << x << ", " << y;
    }
  }
}

TEST(Overlay, IsNotFoundWhereAllMovesOrNothingDoes) {
  EXPECT_FALSE(Overlay::find(waves(3, false)));
  EXPECT_FALSE(Overlay::find(waves(0, true)));
}

TEST(Overlay, NeedsSeveralFrames) {
  const std::vector<Image> frames = waves(3, true);
  EXPECT_FALSE(Overlay::find(std::span(frames).first(2)));
  EXPECT_FALSE(Overlay::find({}));
}

}  // namespace
}  // namespace micc
