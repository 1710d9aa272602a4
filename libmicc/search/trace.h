// Walking along a time map, both ways, for as long as the two videos go on agreeing. The trace is the record
// of that walk.
#pragma once

#include <span>
#include <vector>

#include "libmicc/search/comparison.h"
#include "libmicc/search/time_map.h"

namespace micc {

// One thumbnail of the reference beside the query's frame for it.
struct Sample {
  // kBlank if both are blank; kBlurred if the picture changes too fast for these frames to be compared.
  enum class Look { kBlank, kBlurred, kAlike, kDifferent };

  FrameNumbers frames;
  double reference_time = 0;
  double query_time = 0;
  Homography transform = {};  // from the reference's picture to the query's
  Look look = Look::kDifferent;
  Appearance appearance = {};
  double error = 0;        // 1 less the correlation of the two pictures
  float timing_error = 0;  // see timingErrorOf()
  Motion motion = {};      // between this and its neighbour on the side where the walk began
};

struct Trace {
  TimeMap line = {};
  // In order of time. They go on a little beyond the stretch, as far as it took to be sure of its ends.
  std::vector<Sample> samples = {};
  size_t begin = 0;  // the stretch is the samples from `begin` up to `end`
  size_t end = 0;
  bool stabilised = false;             // see AlignedVideos::stabilise()
  size_t origin = 0;                   // the sample where the walk began
  std::vector<Rectangle> blocks = {};  // where those of the samples lie in the reference's picture

  std::span<const Sample> stretch() const { return std::span(samples).subspan(begin, end - begin); }
};

// Less likeness than this is chance, or a logo.
constexpr double kLeastLikeness = 0.25;

// The stretch is empty if no frames near `line.reference` are alike. Without `use_motion`, only the
// appearance of the frames decides.
Trace traceLine(AlignedVideos& videos, const TimeMap& line, bool use_motion);

}  // namespace micc
