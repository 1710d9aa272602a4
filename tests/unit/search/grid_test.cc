#include "libmicc/search/grid.h"

#include <gtest/gtest.h>

#include <random>

namespace micc {
namespace {

// The mean of the masked pixels around one, with weights 1 2 1 if `reach` is 1, and even ones otherwise.
double maskedMean(const Image& image, const Detail& mask, int x, int y, int reach) {
  double sum = 0;
  double weights = 0;
  for (int row = std::max(0, y - reach); row <= std::min(image.height - 1, y + reach); ++row) {
    for (int column = std::max(0, x - reach); column <= std::min(image.width - 1, x + reach); ++column) {
      const double weight =
          mask[row * image.width + column] * (reach == 1 ? (1 + (row == y)) * (1 + (column == x)) : 1);
      sum += weight * image.row(row)[column];
      weights += weight;
    }
  }
  return sum / weights;
}

TEST(Grid, DetailAndItsSumsAgreeWithPlainArithmetic) {
  std::mt19937 random(1);
  for (int trial = 0; trial < 12; ++trial) {
    Image image(static_cast<int>(6 + random() % 70), static_cast<int>(6 + random() % 30));
    Detail mask;
    for (uint8_t& pixel : image.pixels) {
      pixel = random();
      mask.push_back(random() % 8 != 0);
    }
    const Grid grid(image.width, image.height, mask);
    const Detail detail = grid.detail(image, {});
    double energy = 0;
    for (int at = 0; at < image.width * image.height; ++at) {
      const int x = at % image.width;
      const int y = at / image.width;
      const double wanted =
          mask[at] > 0 ? maskedMean(image, mask, x, y, 1) - maskedMean(image, mask, x, y, 3) : 0;
      ASSERT_NEAR(detail[at], wanted, 0.5) << trial << " at " << x << ", " << y;
      energy += detail[at] * detail[at];
    }
    EXPECT_NEAR(dot(detail, detail), energy, 1e-4 * energy);

    const std::vector<BlockSums> sums = grid.blockSums(detail, mask);
    for (size_t number = 0; number < sums.size(); ++number) {
      const Grid::Block& block = grid.blocks()[number];
      double product = 0;
      for (int y = block.top; y < block.bottom; ++y) {
        for (int x = block.left; x < block.right; ++x) product += detail[y * image.width + x];
      }
      EXPECT_NEAR(sums[number].ab, product / block.pixels, 1e-3);
      EXPECT_FLOAT_EQ(sums[number].bb, 1);
    }
  }
}

}  // namespace
}  // namespace micc
