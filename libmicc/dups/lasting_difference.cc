#include "libmicc/dups/lasting_difference.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <utility>

#include "libmicc/io/quantile.h"

namespace micc {
namespace {

constexpr int kBriefFrames = 24;
// Their sum fits 16 bits.
constexpr int kMediumFrames = 5 * kBriefFrames;
// Limits are twice as high for a sum of this many frames as for an endless one.
constexpr float kNoisyFrames = 12;
// They are higher again for parts of a video, of which a long one has thousands.
constexpr float kPartSlack = 1.2F;

// Pixels are gathered in squares of this side, and those in patches the size of a letter or a short word.
constexpr int kMarkCell = 4;
constexpr Size kLetterPatch = {3, 3};
constexpr Size kWordPatch = {6, 3};

// In levels: `least`, plus `factor` times the median over the picture, but no more than `most`.
struct MarkLimit {
  float least;
  float factor;
  float most;
};
constexpr MarkLimit kLetterTint = {1.9F, 6.2F, 8};
constexpr MarkLimit kWordTint = {1.5F, 5, 6};
constexpr MarkLimit kOwnRelief = {2.2F, 0.7F, 6};
// Coding wipes out more relief than it makes.
constexpr MarkLimit kKeptRelief = {2.7F, 0.9F, 7};
// The share of a patch's relief that coding may get wrong, beyond those limits.
constexpr float kMiscodedRelief = 0.4F;

// A sharper scaler alone adds up to a fifth.
constexpr double kClearlySharper = 1.3;
// Blocks and ringing add curvature, but little to the slopes within blocks. Real detail adds to both.
constexpr double kClearlySteeper = 1.15;

// Means over a cell or a patch, in levels.
struct Patch {
  float lighter = 0;  // the difference where its own picture is the lighter, and 0 elsewhere
  float darker = 0;
  // How far pixels are from the mean of their cell.
  float difference_relief = 0;
  float own_relief = 0;
  float kept_relief = 0;

  void add(const Patch& other, float weight) {
    lighter += weight * other.lighter;
    darker += weight * other.darker;
    difference_relief += weight * other.difference_relief;
    own_relief += weight * other.own_relief;
    kept_relief += weight * other.kept_relief;
  }
  float shift() const { return std::abs(lighter - darker); }
  // Coding blurs and rings, which lightens as much as it darkens. A tint goes one way.
  float tint() const { return shift() - std::min(lighter, darker); }
};

struct PatchGrid {
  Size size;
  std::vector<Patch> patches = {};
};

using CellPixels = std::array<float, size_t{kMarkCell} * kMarkCell>;

template <typename Term>
float cellMean(Term term) {
  constexpr int kCount = kMarkCell * kMarkCell;
  float sum = 0;
#pragma omp simd reduction(+ : sum)
  for (int i = 0; i < kCount; ++i) sum += term(i);
  return sum / kCount;
}

float reliefOf(const CellPixels& pixels) {
  const float mean = cellMean([&](int i) { return pixels[i]; });
  return cellMean([&](int i) { return std::abs(pixels[i] - mean); });
}

// Calls visit(own, kept, difference) with the mean pixels of each whole cell, row by row.
template <typename Sum, typename Visit>
void forEachCell(const FrameSums<Sum>& sums, int plane, Size size, Visit visit) {
  const float scale = 1.0F / static_cast<float>(sums.frames);
  for (int top = 0; top + kMarkCell <= size.height; top += kMarkCell) {
    for (int left = 0; left + kMarkCell <= size.width; left += kMarkCell) {
      CellPixels own;
      CellPixels kept;
      CellPixels difference;
      for (int y = 0; y < kMarkCell; ++y) {
        const size_t start = static_cast<size_t>(top + y) * size.width + left;
#pragma omp simd
        for (int x = 0; x < kMarkCell; ++x) {
          const int i = y * kMarkCell + x;
          own[i] = scale * sums.own[plane][start + x];
          kept[i] = scale * sums.kept[plane][start + x];
          difference[i] = own[i] - kept[i];
        }
      }
      visit(own, kept, difference);
    }
  }
}

// Differences count from their median, since coding may shift a whole plane a little.
template <typename Sum>
PatchGrid cellsOf(const FrameSums<Sum>& sums, int plane, Size size) {
  std::vector<float> shifts;
  forEachCell(sums, plane, size, [&](const CellPixels&, const CellPixels&, const CellPixels& difference) {
    shifts.push_back(cellMean([&](int i) { return difference[i]; }));
  });
  const float usual = quantileOf(shifts, 0.5);
  PatchGrid cells{{size.width / kMarkCell, size.height / kMarkCell}};
  forEachCell(sums, plane, size,
              [&](const CellPixels& own, const CellPixels& kept, const CellPixels& difference) {
                const float shift = shifts[cells.patches.size()] - usual;
                const float magnitude = cellMean([&](int i) { return std::abs(difference[i] - usual); });
                cells.patches.push_back({(magnitude + shift) / 2, (magnitude - shift) / 2,
                                         reliefOf(difference), reliefOf(own), reliefOf(kept)});
              });
  return cells;
}

// The means of all blocks of `shape` in the grid, or of as much as it has room for.
PatchGrid meansOf(const PatchGrid& grid, Size shape) {
  shape = {std::min(shape.width, grid.size.width), std::min(shape.height, grid.size.height)};
  PatchGrid means{{grid.size.width - shape.width + 1, grid.size.height - shape.height + 1}};
  means.patches.resize(static_cast<size_t>(means.size.width) * means.size.height);
  const float weight = 1.0F / static_cast<float>(shape.width * shape.height);
  for (int y = 0; y < means.size.height; ++y) {
    for (int i = 0; i < shape.width * shape.height; ++i) {
      const Patch* from = &grid.patches[(y + i / shape.width) * grid.size.width + i % shape.width];
      for (int x = 0; x < means.size.width; ++x) means.patches[y * means.size.width + x].add(from[x], weight);
    }
  }
  return means;
}

// The highest `sign` of any patch, as a multiple of the limit for their median `noise`.
template <typename Sign, typename Noise>
float strongest(const PatchGrid& grid, const MarkLimit& limit, Sign sign, Noise noise) {
  // A sample gives the median well enough.
  constexpr size_t kNoiseStep = 7;
  std::vector<float> noises;
  for (size_t i = 0; i < grid.patches.size(); i += kNoiseStep)
    noises.push_back(std::invoke(noise, grid.patches[i]));
  float highest = 0;
  for (const Patch& patch : grid.patches) highest = std::max(highest, std::invoke(sign, patch));
  return highest / std::min(limit.least + limit.factor * quantileOf(std::move(noises), 0.5), limit.most);
}

// An embossed or outlined mark is no tint, but has relief that the other picture cannot account for.
float markStrength(const PatchGrid& cells) {
  const PatchGrid rows = meansOf(cells, {1, kLetterPatch.height});
  const PatchGrid letters = meansOf(rows, {kLetterPatch.width, 1});
  const PatchGrid words = meansOf(rows, {kWordPatch.width, 1});
  const auto ownRelief = [](const Patch& patch) {
    return patch.difference_relief - kMiscodedRelief * patch.kept_relief;
  };
  const auto keptRelief = [](const Patch& patch) {
    return patch.difference_relief - kMiscodedRelief * patch.own_relief;
  };
  return std::max({strongest(letters, kLetterTint, &Patch::tint, &Patch::shift),
                   strongest(words, kWordTint, &Patch::tint, &Patch::shift),
                   strongest(words, kOwnRelief, ownRelief, &Patch::difference_relief),
                   strongest(words, kKeptRelief, keptRelief, &Patch::difference_relief)});
}

template <typename Sum>
bool showsMark(const FrameSums<Sum>& sums, Size size, float slack) {
  if (sums.frames == 0) return false;
  slack *= 1 + kNoisyFrames / static_cast<float>(sums.frames);
  for (int plane = 0; plane < 3; ++plane) {
    const Size sides = plane == 0 ? size : Size{size.width / 2, size.height / 2};
    if (std::min(sides.width, sides.height) >= kMarkCell && markStrength(cellsOf(sums, plane, sides)) > slack)
      return true;
  }
  return false;
}

template <typename Sum, typename Value>
void addPixels(std::vector<Sum>& sums, const std::vector<Value>& values) {
  const size_t count = values.size();
  sums.resize(count);
  Sum* to = sums.data();
  const Value* from = values.data();
#pragma omp simd
  for (size_t i = 0; i < count; ++i) to[i] += from[i];
}

}  // namespace

void LastingDifference::Detail::add(const Image& image) {
  // Coders' blocks have sides that are multiples of this.
  constexpr int kBlock = 4;
  int64_t bends = 0;
  int64_t slopes = 0;
  for (int y = 1; y + 1 < image.height; ++y) {
    const uint8_t* above = image.row(y - 1);
    const uint8_t* row = image.row(y);
    const uint8_t* below = image.row(y + 1);
    int bend = 0;
#pragma omp simd reduction(+ : bend)
    for (int x = 1; x < image.width - 1; ++x)
      bend += std::abs(4 * row[x] - row[x - 1] - row[x + 1] - above[x] - below[x]);
    bends += bend;
    const auto square = [](int64_t step) { return step * step; };
    for (int x = 1; x + 1 < image.width; x += kBlock) slopes += square(row[x + 1] - row[x]);
    for (int x = 0; y % kBlock == 1 && x < image.width; ++x) slopes += square(below[x] - row[x]);
  }
  curvature += static_cast<double>(bends) / static_cast<double>(image.pixels.size());
  inner_slope += static_cast<double>(slopes);
}

template <typename Sum, typename LongerSum>
bool LastingDifference::closingShowsMark(FrameSums<Sum>& sums, FrameSums<LongerSum>& longer) const {
  if (sums.frames == 0) return false;
  const bool marked = showsMark(sums, size_, kPartSlack);
  for (int plane = 0; plane < 3; ++plane) {
    addPixels(longer.own[plane], sums.own[plane]);
    addPixels(longer.kept[plane], sums.kept[plane]);
    sums.own[plane].clear();
    sums.kept[plane].clear();
  }
  longer.frames += std::exchange(sums.frames, 0);
  return marked;
}

bool LastingDifference::addShowsMark(const ColourFrame& own, const ColourFrame& kept) {
  if (brief_.frames == 0) {
    own_detail_.add(own.planes[0]);
    kept_detail_.add(kept.planes[0]);
  }
  for (int plane = 0; plane < 3; ++plane) {
    addPixels(brief_.own[plane], own.planes[plane].pixels);
    addPixels(brief_.kept[plane], kept.planes[plane].pixels);
  }
  return (++brief_.frames == kBriefFrames && closingShowsMark(brief_, medium_)) ||
         (medium_.frames == kMediumFrames && closingShowsMark(medium_, all_));
}

bool LastingDifference::endShowsMark() {
  return closingShowsMark(brief_, medium_) || closingShowsMark(medium_, all_) || showsMark(all_, size_, 1);
}

bool LastingDifference::ownIsSharper(bool reduced) const {
  return own_detail_.curvature > kClearlySharper * kept_detail_.curvature + 1 &&
         (!reduced ||
          std::sqrt(own_detail_.inner_slope) > kClearlySteeper * std::sqrt(kept_detail_.inner_slope));
}

}  // namespace micc
