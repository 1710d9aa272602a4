#include "libmicc/search/registration.h"

#include <algorithm>
#include <cmath>

namespace micc {
namespace {

// Mean squared detail below which a block is mostly noise.
constexpr float kFaintDetail = 0.5F;
// In units of one well-textured block's say.
constexpr double kLinearDamping = 0.02;
constexpr double kPerspectiveDamping = 0.01;

// Adds each block's Lucas-Kanade equations, in coordinates where `unit` pixels are 1.
void addBlockShifts(const Grid& grid, const Detail& base, const Detail& laid, double unit, ShiftFit& fit) {
  const int width = grid.width();
  const std::vector<BlockSums> all_sums = grid.blockSums(base, laid);
  for (size_t number = 0; number < all_sums.size(); ++number) {
    const BlockSums& sums = all_sums[number];
    const Grid::Block& block = grid.blocks()[number];
    const float likeness = sums.correlation();
    if (likeness <= 0) continue;
    const float gain = std::sqrt(sums.aa / sums.bb);
    std::array<double, 3> stiffness{};
    Point pull;
    for (int y = std::max(block.top, 1); y < std::min(block.bottom, grid.height() - 1); ++y) {
      for (int x = std::max(block.left, 1); x < std::min(block.right, width - 1); ++x) {
        const int at = y * width + x;
        // The mean of both pictures' gradients converges faster than either.
        const float across = (base[at + 1] - base[at - 1] + gain * (laid[at + 1] - laid[at - 1])) / 4;
        const float down =
            (base[at + width] - base[at - width] + gain * (laid[at + width] - laid[at - width])) / 4;
        const float error = base[at] - gain * laid[at];
        stiffness[0] += across * across;
        stiffness[1] += across * down;
        stiffness[2] += down * down;
        pull.x += across * error;
        pull.y += down * error;
      }
    }
    const double weight = likeness * likeness * likeness / ((sums.aa + kFaintDetail) * block.pixels);
    const Point centre = {(block.left + block.right - width) / (2 * unit),
                          (block.top + block.bottom - grid.height()) / (2 * unit)};
    fit.add(centre, {stiffness[0] * weight, stiffness[1] * weight, stiffness[2] * weight},
            {pull.x * weight / unit, pull.y * weight / unit});
  }
}

}  // namespace

Homography refineTransform(AlignedVideos& videos, Homography start, std::span<const FrameNumbers> pairs,
                           int rounds) {
  const Grid& grid = videos.grid();
  const double unit = std::sqrt(grid.width() * grid.height()) / 2;
  const double across = grid.width() / unit;
  const double down = grid.height() / unit;
  const Homography centring = Homography::scaling(across, down, -across / 2, -down / 2);
  for (int round = 0; round < rounds; ++round) {
    ShiftFit fit;
    for (const FrameNumbers& pair : pairs) {
      const Detail& base = videos.referenceDetail(pair.reference);
      const Detail laid = videos.queryDetail(pair.query, start);
      if (!base.empty() && !laid.empty()) addBlockShifts(grid, base, laid, unit, fit);
    }
    start = start * centring.inverse() * fit.solve(kLinearDamping, kPerspectiveDamping) * centring;
  }
  return start;
}

}  // namespace micc
