#include "libmicc/device/least_chooser.h"

#include <algorithm>
#include <numeric>

// Scores are dealt into groups. A bound that admits the minima of `wanted` groups admits all the wanted
// scores, and few others. Finding it takes only loops that vectorise, where nth_element over all the scores
// would mispredict hundreds of branches.

namespace micc {
namespace {

// With more, the bound is tighter but costs more to find.
constexpr size_t kGroupsPerWanted = 4;

// A bound that at least `wanted` of `values` do not exceed, and no more unless they tie.
int32_t boundFor(std::span<const int32_t> values, size_t wanted) {
  int32_t low = std::ranges::min(values);
  int32_t high = std::ranges::max(values);
  while (low < high) {
    const int32_t middle = std::midpoint(low, high);
    uint32_t above = 0;
    for (const int32_t value : values) above += value > middle;
    const size_t admitted = values.size() - above;
    if (admitted == wanted) return middle;
    low = admitted < wanted ? middle + 1 : low;
    high = admitted < wanted ? high : middle;
  }
  return high;
}

}  // namespace

LeastChooser::LeastChooser(size_t count, size_t wanted)
    : wanted_(wanted),
      minima_(std::min(count, kGroupsPerWanted * wanted)),
      groups_(minima_.size()),
      chosen_(count) {}

std::span<const uint64_t> LeastChooser::choose(std::span<const uint32_t> scores) {
  const size_t stride = minima_.size();
  std::copy_n(scores.begin(), stride, minima_.begin());
  for (size_t first = stride; first < scores.size(); first += stride) {
    const size_t count = std::min(stride, scores.size() - first);
    for (size_t i = 0; i < count; ++i)
      minima_[i] = std::min(minima_[i], static_cast<int32_t>(scores[first + i]));
  }
  const int32_t bound = boundFor(minima_, wanted_);

  size_t groups = 0;
  for (size_t group = 0; group < stride; ++group) {
    groups_[groups] = group;
    groups += minima_[group] <= bound;
  }
  size_t count = 0;
  for (size_t first = 0; first < scores.size(); first += stride) {
    for (size_t i = 0; i < groups && first + groups_[i] < scores.size(); ++i) {
      const size_t place = first + groups_[i];
      chosen_[count] = uint64_t{scores[place]} << 32 | place;
      count += static_cast<int32_t>(scores[place]) <= bound;
    }
  }
  std::nth_element(chosen_.begin(), chosen_.begin() + wanted_ - 1, chosen_.begin() + count);
  return {chosen_.data(), wanted_};
}

}  // namespace micc
