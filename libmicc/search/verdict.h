// Weighing evidence into one score. With rows.h, this is the third part of a search.
#pragma once

#include "libmicc/search/evidence.h"

namespace micc {

// From here up to kCopyScore, a stretch shows the same scene but not the same footage.
constexpr double kSimilarScore = 0.25;

// The judge asks two questions, and a copy needs yes to both. Each answer is a sum of signs times weights,
// and stands for the logarithm of the odds of yes. There are several ways to show the same footage, since a
// clean still and a battered chase have little in common, and their odds add up.
constexpr size_t kWays = 4;

struct Weighing {
  double same_scene = 0;
  double same_footage = 0;
  // What each sign adds to the deciding answer, and last what that starts from. It is the first answer if
  // that is no, and otherwise the best way to the second.
  std::array<double, kSignCount + 1> terms = {};
};
Weighing weigh(const Signs& signs);

// What sound makes of a stretch that the pictures have found.
struct SoundRuling {
  enum class Says { kNothing, kSame, kOther };
  Says says = Says::kNothing;
  double log_odds = 0;  // to add to Weighing::same_footage
};
SoundRuling weighSound(const Evidence& evidence, const Weighing& pictures);

// A stored thumbnail is too small to show a picture that fills less of it than this.
constexpr double kSmallInset = 0.25;
// Whether either picture is so small in the other. `area` is Stretch::area().
inline bool isSmallInset(double area) { return std::min(area, 1 / area) < kSmallInset; }

struct Verdict {
  Stretch stretch;             // the evidence's, with its score and likeness
  bool still = false;          // see Signs
  bool scene_goes_on = false;  // the evidence's
  bool doubtful = false;       // more or larger thumbnails might well turn it
};

// A pure function: it reads nothing but its arguments, and of those not the trace.
Verdict judge(const Evidence& evidence, const SearchOptions& options = {});
// What speaks for the same sound, in standard deviations of chance. Against 500 hours of other music, chance
// reaches kSameSoundWeight for well under one query in a hundred.
double weigh(const Hearing& hearing);
constexpr double kSameSoundWeight = 6.5;
// Whether two files have the same sound. Nothing but a copy is worth a score of kSimilarScore.
Verdict judge(const Hearing& hearing);
// The attempt with the highest score, and of equals the first.
const Evidence& bestOf(std::span<const Evidence> attempts, const SearchOptions& options);

}  // namespace micc
