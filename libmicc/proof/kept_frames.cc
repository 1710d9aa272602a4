#include "libmicc/proof/kept_frames.h"

#include <algorithm>

namespace micc {

KeptFrames::KeptFrames(const ProofInput& file, double start, int threads)
    : reader_(file.path, {.threads = threads, .heartbeat = file.heartbeat}) {
  if (start > 0) reader_.skipTo(start);
  readFrame();
}

bool KeptFrames::readFrame() {
  std::optional<Frame> next = ended_ ? std::nullopt : reader_.next();
  ended_ = !next;
  if (ended_) return false;
  frames_.push_back(std::move(*next));
  for (Grid& grid : grids_) {
    grid.drawn_.emplace_back();
    if (grid.tracers_ > 0) addSketch(grid, first_ + std::ssize(frames_) - 1);
  }
  return true;
}

int64_t KeptFrames::moveTo(double time) {
  while (true) {
    while (!has(present_ + kReach) && readFrame()) continue;
    if (!has(present_ + 1)) return present_;
    const double next = frame(present_ + 1).time;
    if (time < dueFrom(frame(present_).time, next)) return present_;
    // One more is held for the movement that leads to the earliest.
    if (++present_ - first_ <= kReach + 1) continue;
    frames_.pop_front();
    for (Grid& grid : grids_) grid.drawn_.pop_front();
    ++first_;
  }
}

double KeptFrames::nearestTime(int64_t number, double time) const {
  const double start = frame(number).time;
  const double end = has(number + 1) ? frame(number + 1).time : ended_ ? reader_.facts().duration : start;
  return std::clamp(time, start, std::max(start, end - kMostEarlySeconds));
}

KeptFrames::Grid& KeptFrames::grid(const CanvasLayout& layout) {
  const auto found = std::ranges::find(grids_, layout, [](const Grid& one) { return one.canvas_.layout(); });
  return found != grids_.end() ? *found : grids_.emplace_back(*this, layout);
}

void KeptFrames::startTracing(Grid& grid) {
  if (grid.tracers_++ > 0) return;
  grid.sketches_.clear();
  for (int64_t number = first_; has(number); ++number) addSketch(grid, number);
}

void KeptFrames::addSketch(Grid& grid, int64_t number) {
  // A frame rate that no camera has must not fill the memory.
  constexpr size_t kMostSketches = 2000;
  std::deque<Sketch>& sketches = grid.sketches_;
  sketches.push_back(sketchOf(grid.drawing(number).planes[0], frame(number).time));
  while (sketches.size() > kMostSketches ||
         (sketches.size() > 1 && sketches[1].time < frame(present_).time - 3 * kOffsetSlack))
    sketches.pop_front();
}

const Drawing& KeptFrames::Grid::drawing(int64_t number) {
  std::optional<Drawing>& drawing = drawn_[number - frames_.first_].drawing;
  return drawing ? *drawing : drawing.emplace(canvas_.draw(frames_.frame(number)));
}

const FrameActivity& KeptFrames::Grid::activity(int64_t number) {
  std::optional<FrameActivity>& activity = drawn_[number - frames_.first_].activity;
  if (activity) return *activity;
  const Plane plane = drawing(number).planes[0];
  return activity.emplace(FrameActivity{
      cellDetail(plane),
      frames_.has(number - 1) ? cellDifferences(plane, drawing(number - 1).planes[0]).distance : CellMap()});
}

}  // namespace micc
