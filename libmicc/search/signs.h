// The numbers that the judge weighs, and how they are measured on a trace.
#pragma once

#include <array>
#include <string_view>

#include "libmicc/search/trace.h"

namespace micc {

// kSignNames says what each is. All are 0 or more, and none grows with a stretch beyond about ten seconds.
enum class Sign {
  kSupport,
  kLikeness,
  kArea,
  kSharedChange,
  kSharedBlocks,
  kSameInstant,
  kOtherInstant,
  kConflicts,
  kInexact,
  kNeverAlike,
  kAboveNoise,
  kTwoSided,
  kUnexplained,
  kOverlay,
  kBlend,
  kCarriedChange,
  kRough,
  kLastingMisfit,
  kMovingMisfit,
  kChangeMisfit,
  kLostDetail,
  kAddedDetail,
  kLength,
  kWhole,
  kOneFrame,
  kReversed,
  kRetimed,
  kMoved,
  kSkewed,
  kOtherView,
  kStabilised,
  kErased,
};
constexpr size_t kSignCount = static_cast<size_t>(Sign::kErased) + 1;

struct SignName {
  std::string_view name;
  std::string_view meaning;
};
extern const std::array<SignName, kSignCount> kSignNames;

struct Signs {
  std::array<double, kSignCount> values = {};
  bool still = false;  // nothing moves, so the stretch would fit anywhere else in the scene as well
  // Only a frame is in common, or a second with no cut at either end, although both videos go on. A poster
  // has that with its video, and so do two cameras that pass over the same ground.
  bool mere_instant = false;
  // For seconds within the stretch, the thumbnails lie too far apart to be compared. Other footage may be
  // there.
  bool has_blind_spot = false;

  double& operator[](Sign sign) { return values[static_cast<size_t>(sign)]; }
  double operator[](Sign sign) const { return values[static_cast<size_t>(sign)]; }
};

// What is known of a stretch apart from its trace.
struct Circumstances {
  Stretch stretch = {};
  double support = 0;        // see Geometry
  int cuts = 0;              // how many of its two ends lie at a cut
  bool whole_video = false;  // it is all of one video or of both
  bool erased = false;       // an Overlay was left out
};

// The trace's stretch must not be empty.
Signs measureSigns(const Trace& trace, const Circumstances& circumstances);

}  // namespace micc
