#include "libmicc/search/aligned_videos.h"

#include <algorithm>
#include <cmath>

#include "libmicc/search/picture_shape.h"

namespace micc {
namespace {

// Fewer blocks than this can agree by chance.
constexpr size_t kLeastBlocks = 12;
// A copy shows most of its original, or little else.
constexpr double kLeastCommonShare = 0.5;
// The query keeps this many pixels for each of the grid's, so that resampling neither blurs nor aliases.
constexpr double kQueryOversampling = 1.7;
// Grid pixels that a hand-held camera strays from its mean position.
constexpr int kShakeReach = 4;

// Whether a copy could have been made so. Fitting would otherwise find likeness between any two pictures,
// by blowing one edge up to fill the other.
bool isPlausible(const Homography& transform, double reference_aspect, double query_aspect) {
  constexpr double kSmallestInset = 0.03;  // a share of the area; either picture may be the inset
  constexpr double kMostStretch = 3.5;     // from wide to upright is 3.2
  constexpr double kMostForeshortening = 3;
  const double area = transform.areaScale({0.5, 0.5});
  if (!(std::abs(area) >= kSmallestInset && std::abs(area) <= 1 / kSmallestInset)) return false;
  for (const Point corner : {Point{0, 0}, Point{1, 0}, Point{0, 1}, Point{1, 1}}) {
    const double ratio = transform.areaScale(corner) / area;
    if (!(ratio < kMostForeshortening && ratio > 1 / kMostForeshortening)) return false;
  }
  const auto [xx, xy, yx, yy] = jacobianInPixels(transform, reference_aspect, query_aspect);
  // The left side is s + 1 / s, for a stretch of s.
  return (xx * xx + xy * xy + yx * yx + yy * yy) / std::abs(xx * yy - xy * yx) <
         kMostStretch + 1 / kMostStretch;
}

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

double shareInside(const Rectangle& part, const Homography& map) {
  constexpr int kSteps = 32;
  int inside = 0;
  const Homography from_steps =
      map * Homography::scaling((part.right - part.left) / kSteps, (part.bottom - part.top) / kSteps,
                                part.left, part.top);
  for (int row = 0; row < kSteps; ++row) {
    for (int column = 0; column < kSteps; ++column)
      inside += Rectangle().contains(from_steps({column + 0.5, row + 0.5}));
  }
  return static_cast<double>(inside) / (kSteps * kSteps);
}

Rectangle insideBars(const Image& picture) {
  // Black after a lossy codec. A picture that is this dark throughout has no bars to tell.
  constexpr int kBlack = 6;
  int left = picture.width;
  int top = picture.height;
  int right = 0;
  int bottom = 0;
  for (int y = 0; y < picture.height; ++y) {
    const std::span row(picture.row(y), picture.width);
    const auto lit = [](uint8_t level) { return level > kBlack; };
    const auto first = std::find_if(row.begin(), row.end(), lit);
    if (first == row.end()) continue;
    left = std::min<int>(left, first - row.begin());
    top = std::min(top, y);
    right = std::max<int>(right, row.rend() - std::find_if(row.rbegin(), row.rend(), lit));
    bottom = y + 1;
  }
  // A dark scene with one lit corner is not a picture in bars: those come in pairs.
  const auto inside = [](int low, int high, int size) {
    const int bar = std::min(low, size - high);
    // The first pixel beyond a bar is partly black.
    return low < high && bar > 0 ? (bar + 1.0) / size : 0;
  };
  const double across = inside(left, right, picture.width);
  const double down = inside(top, bottom, picture.height);
  return {across, down, 1 - across, 1 - down};
}

std::optional<AlignedVideos> AlignedVideos::make(const Filmstrip& reference, const Filmstrip& query,
                                                 const Homography& transform, FrameNumbers anchor) {
  if (!isPlausible(transform, aspectAt(reference, anchor.reference), aspectAt(query, anchor.query)))
    return std::nullopt;
  const Image& base = reference.picture(anchor.reference);
  const Image& laid = query.picture(anchor.query);
  // The share of the query's picture that the whole reference would fill.
  const double area_scale = std::abs(transform.areaScale({0.5, 0.5}));
  if (base.pixels.empty() || laid.pixels.empty()) return std::nullopt;

  // The grid is as fine as the coarser of the two pictures, unless that leaves a small inset too few blocks.
  constexpr double kWantedPixels = 700;
  constexpr double kMostEnlargement = 2.5;
  const double common = std::min<double>(base.pixels.size(), area_scale * laid.pixels.size());
  const double pixels =
      std::clamp(kWantedPixels, common, std::min<double>(base.pixels.size(), kMostEnlargement * common));
  const double reduction = std::sqrt(pixels / base.pixels.size());
  const int width = std::max(1, static_cast<int>(std::lround(base.width * reduction)));
  const int height = std::max(1, static_cast<int>(std::lround(base.height * reduction)));
  const Rectangle area = insideBars(base);
  if (std::max(shareInside(area, transform), shareInside(insideBars(laid), transform.inverse())) <
      kLeastCommonShare)
    return std::nullopt;
  const Point margin = {0.4 / laid.width, 0.4 / laid.height};
  const Rectangle query_part = {margin.x, margin.y, 1 - margin.x, 1 - margin.y};
  Detail mask(static_cast<size_t>(width) * height);
  const Point pixel = {1.0 / width, 1.0 / height};
  // Around an inset, the outermost pixels are mixed with what surrounds it.
  for (int y = 1; y + 1 < height; ++y) {
    for (int x = 1; x + 1 < width; ++x) {
      const Point from = {(x + 0.5) * pixel.x, (y + 0.5) * pixel.y};
      const Point to = transform(from);
      mask[y * width + x] =
          area.contains(from) && query_part.contains(to) && !reference.isErased(from) && !query.isErased(to);
    }
  }
  Grid grid(width, height, mask);
  if (grid.blocks().size() < kLeastBlocks) return std::nullopt;
  const double query_area = std::min<double>(kQueryOversampling * width * height / area_scale, INT32_MAX);
  return AlignedVideos(reference, query, transform, std::move(grid),
                       static_cast<int>(kQueryOversampling * common), static_cast<int>(query_area));
}

const Detail& AlignedVideos::referenceDetail(int number) {
  const auto [place, is_new] = reference_details_.try_emplace(number);
  if (is_new && !reference_->blank(number))
    place->second = grid_.detail(shrink(reference_->picture(number), reference_area_), Homography());
  return place->second;
}

const Detail& AlignedVideos::queryDetail(int number) {
  const auto [place, is_new] = query_details_.try_emplace(number);
  if (!is_new) return place->second;
  Homography transform = transformAt(number);
  if (stabilised_line_)
    transform = shifted({reference_->nearest(stabilised_line_->toReference(query_->time(number))), number},
                        transform);
  return place->second = queryDetail(number, transform);
}

Homography AlignedVideos::transformAt(int query_frame) const {
  if (path_.size() < 2) return transform_;
  const double time = query_->time(query_frame);
  auto after = path_.upper_bound(time);
  if (after == path_.begin()) ++after;
  if (after == path_.end()) --after;
  const auto before = std::prev(after);
  // The movement goes on for one step beyond the path's ends.
  const double share = std::clamp((time - before->first) / (after->first - before->first), -1.0, 2.0);
  Homography between;
  for (size_t term = 0; term < between.m.size(); ++term)
    between.m[term] = std::lerp(before->second.m[term], after->second.m[term], share);
  return between;
}

std::vector<bool> AlignedVideos::blocksOutside(int query_frame) const {
  const Homography map =
      transformAt(query_frame) * Homography::scaling(1.0 / grid_.width(), 1.0 / grid_.height());
  std::vector<bool> outside;
  for (const auto& [left, top, right, bottom, pixels] : grid_.blocks()) {
    // Its middle third must be inside.
    const auto holds = [&, x = left, y = top, width = right - left, height = bottom - top](double share) {
      return Rectangle().contains(map({x + share * width, y + share * height}));
    };
    outside.push_back(!path_.empty() && !(holds(1.0 / 3) && holds(2.0 / 3)));
  }
  return outside;
}

Detail AlignedVideos::queryDetail(int number, const Homography& transform) {
  if (query_->blank(number)) return {};
  const auto [place, is_new] = reduced_queries_.try_emplace(number);
  if (is_new) place->second = shrink(query_->picture(number), query_area_);
  return grid_.detail(place->second, transform);
}

Homography AlignedVideos::shifted(FrameNumbers frames, const Homography& transform) {
  const Detail& base = referenceDetail(frames.reference);
  const Detail laid = queryDetail(frames.query, transform);
  if (base.empty() || laid.empty()) return transform;
  const Point shift = grid_.bestShift(base, laid, kShakeReach);
  return transform * Homography::scaling(1, 1, shift.x / grid_.width(), shift.y / grid_.height());
}

void AlignedVideos::stabilise(const TimeMap& line, TransformPath path) {
  path_ = std::move(path);
  stabilised_line_ = line;
  query_details_.clear();
}

void AlignedVideos::forget() {
  reduced_queries_.clear();
  reference_details_.clear();
  query_details_.clear();
}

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

TrackedPath trackPicture(AlignedVideos& videos, const TimeMap& line) {
  // A zoom is seldom longer, and a longer shake needs no path.
  constexpr int kMostFrames = 24;
  constexpr double kZoomStep = 1.05;
  constexpr int kMostZoomSteps = 6;
  // Footage that is only alike gains a little from any freedom.
  constexpr float kClearlyBetter = 0.02F;
  constexpr float kLost = 0.25F;
  const Filmstrip& reference = videos.reference();
  const Filmstrip& query = videos.query();
  const Point centre = videos.transform().inverse()({0.5, 0.5});
  const int middle = reference.nearest(line.reference);
  TrackedPath tracked{{{query.time(query.nearest(line.query)), videos.transform()}}};
  for (const int direction : {1, -1}) {
    Homography last = videos.transform();
    double pace = 1;  // the zoom of the last step
    for (int number = middle + direction;
         number >= 0 && number < reference.size() && std::abs(number - middle) <= kMostFrames;
         number += direction) {
      const double time = line.toQuery(reference.time(number));
      if (time < 0 || time > query.duration()) break;
      const FrameNumbers frames{number, query.nearest(time)};
      const auto correlationUnder = [&](const Homography& transform) {
        return correlation(videos.referenceDetail(number), videos.queryDetail(frames.query, transform));
      };
      const auto zoomed = [&](double zoom) {
        return videos.shifted(
            frames, last * Homography::scaling(zoom, zoom, centre.x * (1 - zoom), centre.y * (1 - zoom)));
      };
      Homography best = zoomed(pace);
      float best_correlation = correlationUnder(best);
      const auto improves = [&](double zoom, float margin) {
        const Homography tried = zoomed(zoom);
        const float value = correlationUnder(tried);
        if (value <= best_correlation + margin) return false;
        std::tie(best, best_correlation, pace) = std::tuple(tried, value, zoom);
        return true;
      };
      for (const double step : {kZoomStep, 1 / kZoomStep}) {
        // The first step has no pace to go by, so it looks beyond a dip.
        int spare = number == middle + direction ? 1 : 0;
        double zoom = pace;
        for (int count = 0; count < kMostZoomSteps && spare >= 0; ++count)
          spare -= !improves(zoom *= step, kClearlyBetter);
      }
      if (pace != 1 && !improves(pace * std::sqrt(kZoomStep), 0)) improves(pace / std::sqrt(kZoomStep), 0);
      if (best_correlation < kLost) break;
      tracked.gain += best_correlation - correlationUnder(videos.transform());
      tracked.path.emplace(query.time(frames.query), last = best);
    }
  }
  tracked.gain /= static_cast<double>(tracked.path.size());
  return tracked;
}

}  // namespace micc
