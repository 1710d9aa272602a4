// The kept file's frames, decoded once and drawn once on each grid that a copy of it has.
#pragma once

#include <deque>
#include <list>
#include <optional>

#include "libmicc/proof/frame_noise.h"
#include "libmicc/proof/surplus.h"
#include "libmicc/proof/tracer.h"

namespace micc {

// Frames are numbered from the first that is read. Only those around one moment are held.
class KeptFrames {
 public:
  // Frames this far to either side of the present one can be asked for.
  static constexpr int kReach = 2;

  KeptFrames(const ProofInput& file, double start, int threads);

  // Makes the frame that is nearest to `time` the present one, and gives its number. A time that is a little
  // earlier than the last one may be answered with a later frame. There must be a frame.
  int64_t moveTo(double time);

  // The time nearest to `time` at which a frame is due.
  double nearestTime(int64_t number, double time) const;

  bool has(int64_t number) const { return number >= first_ && number < first_ + std::ssize(frames_); }
  const Frame& frame(int64_t number) const { return frames_[number - first_]; }
  bool isLast(int64_t number) const { return ended_ && !has(number + 1); }
  const FrameReader& reader() const { return reader_; }

  class Grid {
   public:
    Grid(const KeptFrames& frames, const CanvasLayout& layout) : frames_(frames), canvas_(layout) {}

    const Drawing& drawing(int64_t number);
    const FrameActivity& activity(int64_t number);
    // Of the last few seconds, while a copy is traced on it.
    const std::deque<Sketch>& sketches() const { return sketches_; }

   private:
    friend class KeptFrames;

    struct Drawn {
      std::optional<Drawing> drawing;
      std::optional<FrameActivity> activity;
    };

    const KeptFrames& frames_;
    Canvas canvas_;
    std::deque<Drawn> drawn_ = std::deque<Drawn>(frames_.frames_.size());
    int tracers_ = 0;
    std::deque<Sketch> sketches_;
  };

  Grid& grid(const CanvasLayout& layout);
  // A grid has sketches made for as long as a copy is traced on it.
  void startTracing(Grid& grid);
  void stopTracing(Grid& grid) { --grid.tracers_; }

 private:
  bool readFrame();
  void addSketch(Grid& grid, int64_t number);

  FrameReader reader_;
  std::deque<Frame> frames_;
  int64_t first_ = 0;
  int64_t present_ = 0;
  bool ended_ = false;
  std::list<Grid> grids_;
};

}  // namespace micc
