// A copy's frames, each laid beside the kept file's frame that it was made from.
#pragma once

#include <optional>

#include "libmicc/proof/kept_frames.h"
#include "libmicc/proof/picture_proof.h"

namespace micc {

struct LaidFrame {
  Frame own;
  Drawing drawn;     // on the copy's grid
  double kept_time;  // where the offset puts it
  int64_t due;       // the kept frame at that time
  int64_t kept;      // the one near it that fits best
  double overrun;    // seconds before the kept file's first frame, or after its last; otherwise 0
};

class CopyFrames {
 public:
  // Starts at `start` in the kept file, which must outlive it.
  CopyFrames(const PictureCopy& copy, KeptFrames& kept, double start, int threads);

  // False if either file has no frame there, or one that is too small to be judged. Nothing else may then be
  // called.
  bool isComparable() const { return grid_ != nullptr; }

  // Where the next frame is due in the kept file; nullopt at the end.
  std::optional<double> nextTime() const {
    return next_ ? std::optional(next_->time + offset_) : std::nullopt;
  }
  // If it may `follow`, the offset moves with the frames that fit best, so that clocks may drift.
  LaidFrame next(bool follow);
  void skip() { next_ = reader_.next(); }

  // Adds the pair to the quality's sample.
  void measure(const LaidFrame& pair);
  const QualityMeter& meter() const { return *meter_; }

  double offset() const { return offset_; }
  KeptFrames::Grid& grid() const { return *grid_; }
  const FrameReader& reader() const { return reader_; }

 private:
  int64_t bestFit(const LaidFrame& pair) const;

  KeptFrames& kept_;
  FrameReader reader_;
  double offset_;
  std::optional<Frame> next_;
  std::unique_ptr<Canvas> canvas_;
  KeptFrames::Grid* grid_ = nullptr;
  std::unique_ptr<QualityMeter> meter_;
};

}  // namespace micc
