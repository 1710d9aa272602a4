// Marks that are too faint for one frame, in either file.
//
// A mark stays in its place and pushes the pixels there one way. A coder's errors cancel out over the area of
// a word and over time. So the differences are summed over a quarter of a second, a second, five seconds and
// the whole video.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

#include "libmicc/proof/frame_noise.h"

namespace micc {

class LastingMark {
 public:
  // `noise` is FrameNoise's level.
  void add(double time, const Drawing& own, const Drawing& kept, const FrameDifference& difference,
           const FrameActivity& activity, float noise);
  // After the last pair of frames.
  void finish();

  // When the plainest mark shows. Before finish(), only one that would count in a video of any length.
  std::optional<double> found() const;

 private:
  struct Sums {
    int frames = 0;
    float noise = 0;
    std::array<CellMap, 3> shifts = {};
    CellMap detail = {};

    void add(const Sums& other);
    float strength() const;
  };

  void close(size_t horizon);
  void closeRelief();
  void notePart(float strength);

  std::array<Sums, 4> horizons_;
  int64_t frames_ = 0;
  double time_ = 0;
  bool finished_ = false;
  // As multiples of the bounds.
  float whole_strength_ = 0;
  float part_strength_ = 0;
  double part_time_ = 0;
  // An embossed mark lightens as much as it darkens, and shows only pixel by pixel.
  Size size_;
  int relief_frames_ = 0;
  std::vector<uint16_t> own_sums_;
  std::vector<uint16_t> kept_sums_;
};

}  // namespace micc
