#include "libmicc/proof/tracer.h"

#include <algorithm>
#include <cmath>

#include "libmicc/io/cpu.h"

namespace micc {
namespace {

constexpr int kSketchArea = 80 * 45;
// Not a whole number of frames at any usual rate, so that the frames fall at all places between the kept
// ones.
constexpr double kTracedStepSeconds = 0.19;

}  // namespace

Sketch sketchOf(Plane plane, double time) {
  return {time, resample(plane, sizeWithin({plane.width, plane.height}, kSketchArea))};
}

// By squares, so that one small thing in the wrong place outweighs noise everywhere.
MICC_VECTORISED float meanSquareDistance(Plane first, Plane second, int step) {
  int64_t total = 0;
  int64_t count = 0;
  for (int y = 0; y < first.height; y += step, count += first.width) {
    const uint8_t* a = first.row(y);
    const uint8_t* b = second.row(y);
    uint32_t sum = 0;
#pragma omp simd reduction(+ : sum)
    for (int x = 0; x < first.width; ++x) {
      const auto difference = static_cast<int16_t>(a[x] - b[x]);
      sum += difference * difference;
    }
    total += sum;
  }
  return static_cast<float>(total) / static_cast<float>(count);
}

void Tracer::add(Plane own, double time) {
  if (last_time_ && time < *last_time_ + kTracedStepSeconds) return;
  last_time_ = time;
  waiting_.push_back(sketchOf(own, time));
}

void Tracer::compare(const std::deque<Sketch>& kept, bool now) {
  for (; !waiting_.empty() && (now || waiting_[0].time + kOffsetSlack < kept.back().time);
       waiting_.pop_front())
    compare(waiting_[0], kept);
}

void Tracer::compare(const Sketch& own, const std::deque<Sketch>& kept) {
  const auto inOneRow = [](const Image& image) {
    return Plane{image.pixels.data(), static_cast<int>(image.pixels.size()), 1};
  };
  size_t shown = 0;
  std::pair<float, size_t> latest = {0, kept.size()};
  for (int lag = -kMostLag; lag <= kMostLag; ++lag) {
    const double time = own.time + lag * kLagStep;
    while (shown + 1 < kept.size() && time >= dueFrom(kept[shown].time, kept[shown + 1].time)) ++shown;
    if (shown != latest.second)
      latest = {meanSquareDistance(inOneRow(own.picture), inOneRow(kept[shown].picture)), shown};
    costs_[lag + kMostLag] += std::sqrt(latest.first);
  }
}

std::optional<double> Tracer::correction() const {
  constexpr double kClearlyBetterFit = 0.8;
  const auto first = std::ranges::min_element(costs_);
  if (*first >= kClearlyBetterFit * costs_[kMostLag]) return std::nullopt;
  // All lags within half a frame fit alike.
  const auto end = std::find_if(first, costs_.end(), [&](double cost) { return cost > *first; });
  return (static_cast<double>(first - costs_.begin() + end - 1 - costs_.begin()) / 2 - kMostLag) * kLagStep;
}

}  // namespace micc
