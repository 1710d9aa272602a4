#include "libmicc/search/same_photo.h"

#include <algorithm>
#include <cmath>

#include "libmicc/io/quantile.h"
#include "libmicc/proof/cells.h"
#include "libmicc/search/stretch.h"

namespace micc {
namespace {

constexpr int kLeastLookSide = 16;

// `map` takes the grid to the image, both as the unit square. Beyond its edges the image repeats them.
Image warpedPhoto(const Image& image, const Homography& map, Size grid) {
  const Homography in_pixels =
      Homography::scaling(image.width, image.height, -0.5, -0.5) * map *
      Homography::scaling(1.0 / grid.width, 1.0 / grid.height, 0.5 / grid.width, 0.5 / grid.height);
  Image result(grid.width, grid.height);
  for (int y = 0; y < grid.height; ++y) {
    for (int x = 0; x < grid.width; ++x) {
      const Point at = in_pixels({1.0 * x, 1.0 * y});
      // Written so that a map that has gone astray gives 0.
      const double across = at.x > 0 ? std::min(at.x, image.width - 1.001) : 0;
      const double down = at.y > 0 ? std::min(at.y, image.height - 1.001) : 0;
      const auto left = static_cast<int>(across);
      const auto top = static_cast<int>(down);
      const auto inRow = [&](const uint8_t* row) {
        return row[left] + (row[left + 1] - row[left]) * (across - left);
      };
      const double upper = inRow(image.row(top));
      result.row(y)[x] =
          static_cast<uint8_t>(std::lrint(upper + (inRow(image.row(top + 1)) - upper) * (down - top)));
    }
  }
  return result;
}

// Gives `picture` the tones of `model`, by a smooth curve. Ranks pair the levels, so that a blur or a
// misalignment does not bend it.
void matchTones(Image& picture, const Image& model) {
  constexpr int kKnots = 9;
  const auto quantiles = [](const Image& sharp) {
    const Image image = shrink(sharp, static_cast<int>(sharp.pixels.size() / 16));
    std::array<size_t, 256> counts{};
    for (const uint8_t level : image.pixels) ++counts[level];
    std::array<double, kKnots> means{};
    size_t rank = 0;
    for (int level = 0; level < 256; ++level) {
      for (size_t left = counts[level]; left > 0;) {
        const size_t knot = rank * kKnots / image.pixels.size();
        const size_t taken = std::min(left, ((knot + 1) * image.pixels.size() + kKnots - 1) / kKnots - rank);
        means[knot] += static_cast<double>(level * taken * kKnots) / static_cast<double>(image.pixels.size());
        rank += taken;
        left -= taken;
      }
    }
    return means;
  };
  const std::array<double, kKnots> from = quantiles(picture);
  const std::array<double, kKnots> to = quantiles(model);
  std::array<uint8_t, 256> curve{};
  const double slope = (to.back() - to.front() + 1) / (from.back() - from.front() + 1);
  for (int level = 0; level < 256; ++level) {
    const size_t next = std::ranges::upper_bound(from, level) - from.begin();
    const size_t near = next == 0 ? 0 : next - 1;
    const double local =
        next == 0 || next == kKnots ? slope : (to[next] - to[near]) / (from[next] - from[near]);
    curve[level] =
        static_cast<uint8_t>(std::clamp<long>(std::lround(to[near] + local * (level - from[near])), 0, 255));
  }
  for (uint8_t& level : picture.pixels) level = curve[level];
}

// The two at one scale, which is that of the coarser, and with at most `area` pixels of `part`.
struct PhotoLevel {
  PhotoLevel(const Image& full_part, const Image& full_whole, const Homography& map, int area) {
    const double covered = std::abs(map.areaScale({0.5, 0.5}));
    const double pixels =
        std::min({1.0 * area, 1.0 * full_part.pixels.size(), covered * full_whole.pixels.size()});
    part = shrink(full_part, static_cast<int>(std::ceil(pixels)));
    whole = shrink(full_whole, static_cast<int>(std::min(std::ceil(pixels / covered), 1.0 * INT32_MAX)));
  }

  bool isUsable() const {
    return std::min({part.width, part.height, whole.width, whole.height}) >= kLeastLookSide;
  }

  Image laid(const Homography& map) const {
    Image picture = warpedPhoto(whole, map, {part.width, part.height});
    matchTones(picture, part);
    return picture;
  }

  Image part;
  Image whole;
};

// One step of Gauss and Newton, with the gradients summed over cells.
Homography refinedPhotoMap(const PhotoLevel& level, const Homography& map) {
  constexpr int kCell = 8;
  constexpr double kPhotoDamping = 1;
  constexpr double kNoPerspective = 1e18;
  const Image& part = level.part;
  const Image laid = level.laid(map);
  const double unit = std::max(part.width, part.height) / 2.0;
  ShiftFit fit;
  for (int top = 1; top + kCell < part.height; top += kCell) {
    for (int left = 1; left + kCell < part.width; left += kCell) {
      std::array<int, 5> sums{};
      for (int y = top; y < top + kCell; ++y) {
        for (int x = left; x < left + kCell; ++x) {
          const int dx = part.row(y)[x + 1] - part.row(y)[x - 1] + laid.row(y)[x + 1] - laid.row(y)[x - 1];
          const int dy = part.row(y + 1)[x] - part.row(y - 1)[x] + laid.row(y + 1)[x] - laid.row(y - 1)[x];
          const int error = part.row(y)[x] - laid.row(y)[x];
          sums = {sums[0] + dx * dx, sums[1] + dx * dy, sums[2] + dy * dy, sums[3] + dx * error,
                  sums[4] + dy * error};
        }
      }
      // The gradients are four times too large.
      fit.add({(left + (kCell - part.width) / 2.0) / unit, (top + (kCell - part.height) / 2.0) / unit},
              {sums[0] / 16.0, sums[1] / 16.0, sums[2] / 16.0}, {sums[3] / (4 * unit), sums[4] / (4 * unit)});
    }
  }
  const Homography centring = Homography::scaling(part.width / unit, part.height / unit,
                                                  -part.width / (2 * unit), -part.height / (2 * unit));
  return map * centring.inverse() * fit.solve(kPhotoDamping, kNoPerspective) * centring;
}

// The most that any 8x8 pixels differ, as a multiple of what resizing and coding explain. Their mean hardly
// feels either, but does feel an edge that has moved by a pixel.
float contradiction(const PhotoLevel& level, const Homography& map) {
  constexpr Size kWindow = {2, 2};
  constexpr float kLeastBound = 2;
  constexpr float kDetailBound = 0.15F;
  constexpr float kNoiseBound = 3;
  constexpr float kMostNoise = 1.5F;
  const Image laid = level.laid(map);
  const CellMap shifts = windowMeans(cellDifferences(planeOf(level.part), planeOf(laid)).shift, kWindow);
  const CellMap ours = windowMeans(cellDetail(planeOf(level.part)), kWindow);
  const CellMap theirs = windowMeans(cellDetail(planeOf(laid)), kWindow);
  std::vector<float> sizes = shifts.values;
  for (float& size : sizes) size = std::abs(size);
  const float noise = std::min(quantileOf(sizes, 0.6), kMostNoise);
  float worst = 0;
  for (size_t at = 0; at < sizes.size(); ++at) {
    const float detail = std::min(ours.values[at], theirs.values[at]);
    worst = std::max(worst, sizes[at] / (kLeastBound + kNoiseBound * noise + kDetailBound * detail));
  }
  return worst;
}

// How far the corners of the unit square come to lie outside it.
double overhang(const Homography& map) {
  double most = 0;
  for (const Point corner : {Point{0, 0}, Point{1, 0}, Point{0, 1}, Point{1, 1}}) {
    const auto [x, y] = map(corner);
    most = std::max({most, -x, x - 1, -y, y - 1});
  }
  return most;
}

// The nearest of the eight ways to lay one whole picture on another.
Homography wholePhotoMap(const Homography& map) {
  const auto [xx, xy, yx, yy] = map.jacobian({0.5, 0.5});
  const auto sign = [](double value) { return value < 0 ? -1.0 : 1.0; };
  if (std::abs(xx) >= std::abs(xy)) return Homography::scaling(sign(xx), sign(yy), xx < 0, yy < 0);
  return {{0, sign(xy), 1.0 * (xy < 0), sign(yx), 0, 1.0 * (yx < 0), 0, 0, 1}};
}

std::optional<Homography> findPart(const Image& part, const Image& whole, Homography map) {
  // In pixels. Resizers differ by half of one on where the edges are.
  constexpr double kEdgeSlack = 0.75;
  for (const auto& [area, steps] : {std::pair(kPhotoLookArea / 16, 4), {kPhotoLookArea, 2}}) {
    const PhotoLevel level(part, whole, map, area);
    if (!level.isUsable()) return std::nullopt;
    for (int step = 0; step < steps; ++step) map = refinedPhotoMap(level, map);
    if (area < kPhotoLookArea) continue;
    const double side = std::sqrt(static_cast<double>(level.whole.pixels.size()));
    if (contradiction(level, map) <= 1 && overhang(map) * side <= kEdgeSlack) return map;
  }
  return std::nullopt;
}

std::optional<Homography> findPhotoMap(const Image& query, const Image& reference, const Homography& guess) {
  // The search puts a whole picture within this share of its place.
  constexpr double kGuessSlack = 0.04;
  const Homography whole = wholePhotoMap(guess);
  if (guess.distanceTo(whole) < kGuessSlack) {
    const PhotoLevel level(reference, query, whole, kPhotoLookArea);
    if (level.isUsable() && contradiction(level, whole) <= 1) return whole;
  }
  // Crops and turns have no perspective.
  const auto [xx, xy, yx, yy] = guess.jacobian({0.5, 0.5});
  const Point centre = guess({0.5, 0.5});
  const Homography flat{{xx, xy, centre.x - (xx + xy) / 2, yx, yy, centre.y - (yx + yy) / 2, 0, 0, 1}};
  if (overhang(flat) <= overhang(flat.inverse()))
    return overhang(flat) < kGuessSlack ? findPart(reference, query, flat) : std::nullopt;
  if (!(overhang(flat.inverse()) < kGuessSlack)) return std::nullopt;
  const std::optional<Homography> back = findPart(query, reference, flat.inverse());
  return back ? std::optional(back->inverse()) : std::nullopt;
}

}  // namespace

std::optional<Stretch> findSamePhoto(const Image& query, const Image& reference, const Homography& guess) {
  if (query.pixels.empty() || reference.pixels.empty()) return std::nullopt;
  const std::optional<Homography> map = findPhotoMap(query, reference, guess);
  if (!map) return std::nullopt;
  const auto aspectOf = [](const Image& image) { return static_cast<double>(image.width) / image.height; };
  Stretch stretch;
  stretch.transform = map->m;
  stretch.edits = editsOf(*map, aspectOf(reference), aspectOf(query), {}, {});
  stretch.likeness = 1;
  return stretch;
}

}  // namespace micc
