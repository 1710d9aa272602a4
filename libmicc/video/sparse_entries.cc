#include "libmicc/video/sparse_entries.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <utility>

namespace micc {
namespace {

// Seconds between marks. They start closer, since a short video has few chances to match. At the longest gap
// a video with an entry every second costs a twentieth.
constexpr double kFirstGap = 6;
constexpr double kGapGrowth = 1.5;
constexpr double kLongestEntryGap = 20;
// A share of the gap. Even marks would all miss each other in two copies that start half a gap apart.
constexpr double kScatter = 2.0 / 3;

}  // namespace

SparseEntries::SparseEntries(Playback& playback) : playback_(playback) {
  playback_.programme().demuxer()->prepareToLeap();
}

std::optional<Run> SparseEntries::next() {
  while (chosen_.empty()) {
    std::optional<Step> step = playback_.step();
    if (!step) return std::nullopt;
    for (Run& run : step->runs) offer(std::move(run));
    Programme& programme = playback_.programme();
    if (std::optional<Run> run = programme.cutAfterEntry()) offer(std::move(*run));
    if (!chosen_.empty() && !step->last) landed_ = programme.leap(mark_);
  }
  Run run = std::move(chosen_.front());
  chosen_.pop_front();
  return run;
}

void SparseEntries::offer(Run run) {
  const CodedFrame& first = run.frames[0];
  if (!first.entry || first.hidden || (!std::exchange(landed_, false) && first.time < mark_)) return;
  do {
    const double gap = std::min(kLongestEntryGap, kFirstGap + kGapGrowth * marks_++);
    even_mark_ += gap;
    mark_ = even_mark_ + kScatter * gap * (std::fmod(std::numbers::phi * marks_ * marks_, 1) - 0.5);
  } while (mark_ <= first.time);
  run.frames.resize(1);
  chosen_.push_back(std::move(run));
}

}  // namespace micc
