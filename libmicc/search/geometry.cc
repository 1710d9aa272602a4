#include "libmicc/search/geometry.h"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace micc {
namespace {

// The strongest correspondences that take part, and how many of them each start a model.
constexpr size_t kTiesUsed = 300;
constexpr int kHypotheses = 16;
// A stored video has one word for each feature, and so finds fewer of them.
constexpr double kSingleWordSupportFactor = 1.3;

// Lengths are in roots of the picture's area. One feature gives a similarity, which for a stretched copy
// is wrong by a share of the distance from it; each refit then allows less.
constexpr double kFirstTolerance = 0.03;
constexpr double kFirstTolerancePerDistance = 0.35;
constexpr std::array kRefitTolerances = {0.08, 0.045, 0.03};

// A tie point: a correspondence in centred coordinates, in which the picture has square pixels and an area
// of 1.
struct Tie {
  Point from;
  Point to;
  PlaceChange change;
  int cell;  // of a coarse grid over the reference
  float weight;
  uint32_t pair;  // its number in the seed
};

// Support counts the cells of a grid with this many on a side.
constexpr int kGridSide = 24;

Homography centring(double aspect) {
  const double width = std::sqrt(aspect);
  return Homography::scaling(width, 1 / width, -width / 2, -0.5 / width);
}

std::vector<Tie> strongestTies(const Candidate& candidate, const Seed& seed, const Homography& to_query,
                               const Homography& to_reference) {
  std::vector<Tie> ties;
  for (uint32_t pair = 0; pair < seed.pairs.size(); ++pair) {
    for (const auto& [query, reference, weight] : candidate.pairs[seed.pairs[pair]].correspondences) {
      const int cell = static_cast<int>(reference.y() * kGridSide) * kGridSide +
                       static_cast<int>(reference.x() * kGridSide);
      ties.push_back({to_reference({reference.x(), reference.y()}),
                      to_query({query.x(), query.y()}),
                      {reference, query},
                      cell,
                      weight,
                      pair});
    }
  }
  std::stable_sort(ties.begin(), ties.end(), [](const Tie& a, const Tie& b) { return a.weight > b.weight; });
  ties.resize(std::min(ties.size(), kTiesUsed));
  return ties;
}

double squaredDistance(Point a, Point b) { return (a.x - b.x) * (a.x - b.x) + (a.y - b.y) * (a.y - b.y); }

struct Model {
  Homography map;
  std::vector<const Tie*> inliers;
  double support = 0;
};

Homography refit(const Model& model) {
  // As strong as a few features a tenth of the picture apart; features never settle perspective.
  constexpr double kDamping = 0.02;
  constexpr double kNoPerspective = 1e6;
  ShiftFit fit;
  for (const Tie* tie : model.inliers) {
    const Point at = model.map(tie->from);
    fit.add(at, {1, 0, 1}, {tie->to.x - at.x, tie->to.y - at.y});
  }
  return fit.solve(kDamping, kNoPerspective) * model.map;
}

double supportOf(const std::vector<const Tie*>& inliers) {
  // Seeing a place again in other keyframes is worth a little.
  constexpr double kRepeatWorth = 0.25;
  constexpr int kRepeatsCounted = 2;
  std::array<uint16_t, kGridSide * kGridSide> seen{};
  double support = 0;
  for (const Tie* tie : inliers) {
    const int before = seen[tie->cell]++;
    support += before == 0 ? 1 : before <= kRepeatsCounted ? kRepeatWorth : 0;
  }
  return support;
}

// Locally optimised RANSAC from a single correspondence.
Model growModel(const Tie& origin, const std::vector<Tie>& ties) {
  const double scale = std::exp2(static_cast<double>(origin.change.growth) / Place::kScalesPerOctave);
  const double angle = 2 * std::numbers::pi * origin.change.turn / Place::kAngles;
  const double c = scale * std::cos(angle);
  const double s = scale * std::sin(angle);
  const auto [x, y] = origin.from;
  Model model{{{c, -s, origin.to.x - c * x + s * y, s, c, origin.to.y - s * x - c * y, 0, 0, 1}}, {}};

  std::vector<const Tie*> alike;
  for (const Tie& tie : ties) {
    if (!tie.change.isLike(origin.change)) continue;
    alike.push_back(&tie);
    const double tolerance =
        kFirstTolerance + kFirstTolerancePerDistance * std::sqrt(squaredDistance(tie.to, origin.to));
    if (squaredDistance(model.map(tie.from), tie.to) <= tolerance * tolerance) model.inliers.push_back(&tie);
  }
  for (const double share : kRefitTolerances) {
    if (model.inliers.size() < 2) break;
    const double tolerance = share * std::min(scale, 1.5);
    model.map = refit(model);
    model.inliers.clear();
    std::copy_if(alike.begin(), alike.end(), std::back_inserter(model.inliers), [&](const Tie* tie) {
      return squaredDistance(model.map(tie->from), tie->to) <= tolerance * tolerance;
    });
  }
  model.support = supportOf(model.inliers);
  return model;
}

}  // namespace

Geometry fitGeometry(const Candidate& candidate, const Seed& seed, double query_aspect,
                     double reference_aspect) {
  const std::vector<Tie> ties =
      strongestTies(candidate, seed, centring(query_aspect), centring(reference_aspect));
  Model best;
  std::vector<bool> explained(ties.size());
  int tried = 0;
  for (size_t number = 0; number < ties.size() && tried < kHypotheses; ++number) {
    // A model's own inliers would mostly find it again.
    if (explained[number] && tried >= kHypotheses / 4) continue;
    ++tried;
    Model model = growModel(ties[number], ties);
    for (const Tie* tie : model.inliers) explained[tie - ties.data()] = true;
    if (model.support > best.support) best = std::move(model);
  }

  std::vector<double> agreement(seed.pairs.size());
  for (const Tie* tie : best.inliers) agreement[tie->pair] += tie->weight;
  std::erase_if(best.inliers, [](const Tie* tie) {
    const auto isNearEdge = [](int cell) { return std::min(cell, kGridSide - 1 - cell) < kGridSide / 5 + 1; };
    return isNearEdge(tie->cell / kGridSide) || isNearEdge(tie->cell % kGridSide);
  });
  const double factor = candidate.words_per_feature == 1 ? kSingleWordSupportFactor : 1;
  return {Homography::mirroring(candidate.mirrored) * centring(query_aspect).inverse() * best.map *
              centring(reference_aspect),
          best.support * factor, seed.pairs[std::ranges::max_element(agreement) - agreement.begin()],
          supportOf(best.inliers) * factor};
}

Geometry wholePictureGeometry(const Candidate& candidate, const Seed& seed, const Geometry& fitted) {
  // Shares of the picture by which a pan moves it in about half a second, and by which any fit is out.
  constexpr double kPanReach = 0.2;
  constexpr double kFitError = 0.015;
  const Homography whole = Homography::mirroring(candidate.mirrored);
  const double distance = whole.distanceTo(fitted.transform);
  if (distance > kFitError && distance < kPanReach && fitted.support >= kLeastSupport)
    return {whole, fitted.support, fitted.anchor};
  return {whole, 0,
          std::ranges::max(seed.pairs, {}, [&](uint32_t pair) { return candidate.pairs[pair].score; })};
}

}  // namespace micc
