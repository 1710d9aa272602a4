#include "libmicc/search/overlay.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace micc {
namespace {

// An overlay's edge is a step of 30 levels or more, whose slope is nearly all the same in every frame.
constexpr float kEdgeSlope = 30 * 30;
constexpr float kSteadyShare = 0.985F;
// From its edges it spreads over pixels that vary by two levels at most, for a twentieth of the picture.
constexpr float kMostFlicker = 2 * 2;
constexpr double kSpread = 0.05;
// Less than this share of the picture hides nothing, and more leaves too little.
constexpr double kLeastShare = 0.05;
constexpr double kMostShare = 0.6;
// If more of the rest's slope lasts, the camera is fixed, and the edges are those of the scene.
constexpr double kMostLasting = 0.75;

// A pixel's level, and its slopes across and down, over the frames.
struct PixelHistory {
  float flicker = 0;  // the variance of the level
  float lasting = 0;  // the square of the mean slope
  float slope = 0;    // the mean square of the slope
};

std::vector<PixelHistory> pixelHistories(std::span<const Image> frames) {
  const int width = frames[0].width;
  const size_t size = frames[0].pixels.size();
  std::vector<int> levels(size), level_squares(size), acrosses(size), downs(size), slope_squares(size);
  for (const Image& frame : frames) {
    const uint8_t* pixels = frame.pixels.data();
#pragma omp simd
    for (size_t at = width; at < size - width; ++at) {
      const int across = pixels[at + 1] - pixels[at - 1];
      const int down = pixels[at + width] - pixels[at - width];
      levels[at] += pixels[at];
      level_squares[at] += pixels[at] * pixels[at];
      acrosses[at] += across;
      downs[at] += down;
      slope_squares[at] += across * across + down * down;
    }
  }
  std::vector<PixelHistory> histories(size);
  const auto mean = [share = 1 / static_cast<float>(frames.size())](int sum) { return share * sum; };
  const auto square = [](float value) { return value * value; };
  for (size_t at = 0; at < size; ++at) {
    // At the two sides, one row runs into the next.
    if ((at + 1) % width < 2) continue;
    histories[at] = {mean(level_squares[at]) - square(mean(levels[at])),
                     square(mean(acrosses[at])) + square(mean(downs[at])), mean(slope_squares[at])};
  }
  return histories;
}

// Adds to the mask those of its neighbours that `joins`, given their numbers.
template <typename Joins>
void growMask(Image& mask, const Joins& joins) {
  const Image before = mask;
  for (int y = 0; y < mask.height; ++y) {
    const uint8_t* above = before.row(std::max(y - 1, 0));
    const uint8_t* below = before.row(std::min(y + 1, mask.height - 1));
    const auto column = [&](int x) { return above[x] | before.row(y)[x] | below[x]; };
    for (int x = 0; x < mask.width; ++x) {
      if (column(std::max(x - 1, 0)) | column(x) | column(std::min(x + 1, mask.width - 1)))
        mask.row(y)[x] |= joins(y * mask.width + x);
    }
  }
}

}  // namespace

std::optional<Overlay> Overlay::find(std::span<const Image> frames) {
  constexpr size_t kLeastFrames = 4;
  constexpr int kLeastSide = 8;
  if (frames.size() < kLeastFrames || std::min(frames[0].width, frames[0].height) < kLeastSide)
    return std::nullopt;
  const std::vector<PixelHistory> histories = pixelHistories(frames);
  Image mask(frames[0].width, frames[0].height);
  std::ranges::transform(histories, mask.pixels.begin(), [](const PixelHistory& pixel) {
    return pixel.lasting > kEdgeSlope && pixel.lasting > kSteadyShare * pixel.slope;
  });
  const int steps = static_cast<int>(std::sqrt(mask.pixels.size()) * kSpread);
  for (int step = 0; step < steps; ++step)
    growMask(mask, [&](size_t at) { return histories[at].flicker < kMostFlicker; });
  growMask(mask, [](size_t) { return true; });

  double slope = 0;
  double lasting = 0;
  for (size_t at = 0; at < histories.size(); ++at) {
    if (mask.pixels[at]) continue;
    slope += histories[at].slope;
    lasting += histories[at].lasting;
  }
  Overlay overlay(std::move(mask));
  if (overlay.share() < kLeastShare || overlay.share() > kMostShare || lasting > kMostLasting * slope)
    return std::nullopt;
  return overlay;
}

bool Overlay::covers(Point point) const {
  return point.x >= 0 && point.x < 1 && point.y >= 0 && point.y < 1 &&
         mask_.row(static_cast<int>(point.y * mask_.height))[static_cast<int>(point.x * mask_.width)];
}

double Overlay::share() const {
  return std::reduce(mask_.pixels.begin(), mask_.pixels.end(), 0.0) / mask_.pixels.size();
}

void Overlay::erase(Image& picture) const {
  if (picture.width != mask_.width || picture.height != mask_.height) return;
  // The nearest pixel that is not covered, in each of four directions, counts by its nearness.
  std::vector<float> sums(mask_.pixels.size());
  std::vector<float> weights(sums.size());
  const auto sweep = [&](int at, int step, int count) {
    float level = 0;
    float distance = INFINITY;
    for (; count > 0; --count, at += step) {
      if (mask_.pixels[at]) {
        const float weight = 1 / ++distance;
        sums[at] += weight * level;
        weights[at] += weight;
      } else {
        level = picture.pixels[at];
        distance = 0;
      }
    }
  };
  const int width = mask_.width;
  const int height = mask_.height;
  for (int y = 0; y < height; ++y) {
    sweep(y * width, 1, width);
    sweep(y * width + width - 1, -1, width);
  }
  for (int x = 0; x < width; ++x) {
    sweep(x, width, height);
    sweep((height - 1) * width + x, -width, height);
  }
  for (size_t at = 0; at < sums.size(); ++at) {
    if (weights[at] > 0) picture.pixels[at] = static_cast<uint8_t>(std::lrint(sums[at] / weights[at]));
  }
}

}  // namespace micc
