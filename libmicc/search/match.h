// What a search finds.
#pragma once

#include <array>
#include <cmath>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "libmicc/search/homography.h"

namespace micc {

// A stored video: which of the searched indexes holds it, and its number there.
struct VideoId {
  uint32_t index = 0;
  uint32_t video = 0;

  auto operator<=>(const VideoId&) const = default;  // NOLINT(modernize-use-nullptr)
};

// In seconds from the start of playback.
struct Span {
  double start = 0;
  double end = 0;

  double length() const { return end - start; }
  bool holds(double time) const { return time >= start && time < end; }
};

// What was done to the reference's picture to get the query's.
struct Edits {
  bool mirrored = false;
  bool rotated = false;
  bool cropped = false;  // the query shows only part of the reference's picture
  bool inset = false;    // the reference's picture fills only part of the query's
  bool negative = false;
  bool reversed = false;     // it plays backwards
  bool other_sound = false;  // both have sound, and it is not the same
};

// Such as "mirrored,cropped", or "none".
std::string editNames(const Edits& edits);

// What shows two parts to be the same.
enum class Basis { kPicture, kSound, kBoth };
std::string_view basisName(Basis basis);

// A part of the query that follows a part of the reference at one speed and in one place on the screen.
struct Stretch {
  double score = 0;  // 0 to 1; a copy has at least kCopyScore
  Span query;
  Span reference;
  double speed = 1;  // seconds of the reference in each second of the query; negative if reversed
  Edits edits;
  // Row by row, the homography from the reference's picture to the query's, both as the unit square.
  std::array<double, 9> transform = {1, 0, 0, 0, 1, 0, 0, 0, 1};
  // Share of the common picture that looks the same. Captions and logos lower it. By sound alone, it is how
  // high the peaks stand, as a share of what a clean copy has.
  double likeness = 0;
  Basis by = Basis::kPicture;

  // The share of the query's picture that all of the reference's would fill.
  double area() const { return std::abs(Homography{transform}.areaScale({0.5, 0.5})); }
  // The reference's time for a time of the query.
  double referenceTime(double time) const {
    return (speed < 0 ? reference.end : reference.start) + (time - query.start) * speed;
  }
};

constexpr double kCopyScore = 0.5;
// Recodes are more alike than this; a banner or a large caption is not.
constexpr double kPlainLikeness = 0.8;

enum class MatchKind {
  kDuplicate,  // the stretches cover all of both
  kExcerpt,    // all of the query, part of the reference
  kContains,   // the reverse
  kOverlap,    // part of each
  kSimilar,    // the same scene or template, but not the same footage
  kUnrelated,  // only there to fill a ranking
};

std::string_view matchKindName(MatchKind kind);
inline bool isCopy(MatchKind kind) { return kind < MatchKind::kSimilar; }

struct Match {
  VideoId reference;
  MatchKind kind = MatchKind::kUnrelated;
  // Shares of the time that has a picture, or by sound alone a sound, which the stretches cover.
  double query_share = 0;
  double reference_share = 0;
  std::vector<Stretch> stretches;  // at least one; best first
  bool doubtful = false;           // see Verdict

  double score() const { return stretches.front().score; }
};

}  // namespace micc
