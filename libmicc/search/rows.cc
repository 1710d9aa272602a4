#include "libmicc/search/rows.h"

#include <algorithm>
#include <cmath>

namespace micc {
namespace {

// The share of `span` that `other` covers.
double shareWithin(const Span& span, const Span& other) {
  if (span.length() <= 0) return nearlyCovers(other, span.start) ? 1 : 0;
  return std::max(0.0, std::min(span.end, other.end) - std::max(span.start, other.start)) / span.length();
}

// Whether `next`, which starts no earlier, carries `stretch` on after a moment that could not be checked.
bool continues(const Stretch& stretch, const Stretch& next) {
  constexpr double kLongestGap = 2;
  constexpr double kLargestJump = 0.5;
  return next.edits.mirrored == stretch.edits.mirrored && next.edits.reversed == stretch.edits.reversed &&
         next.query.start <= stretch.query.end + kLongestGap &&
         std::abs(stretch.referenceTime(next.query.start) - next.referenceTime(next.query.start)) <=
             kLargestJump;
}

std::vector<Stretch> joinPieces(std::vector<Stretch> pieces) {
  std::ranges::sort(pieces, {}, [](const Stretch& piece) { return piece.query.start; });
  std::vector<Stretch> joined;
  for (const Stretch& piece : pieces) {
    const auto before = std::find_if(joined.rbegin(), joined.rend(),
                                     [&](const Stretch& stretch) { return continues(stretch, piece); });
    if (before == joined.rend()) {
      joined.push_back(piece);
      continue;
    }
    const Span query = {before->query.start, std::max(before->query.end, piece.query.end)};
    const Span reference = {std::min(before->reference.start, piece.reference.start),
                            std::max(before->reference.end, piece.reference.end)};
    const double score = std::max(before->score, piece.score);
    if (piece.query.length() > before->query.length()) *before = piece;
    std::tie(before->query, before->reference, before->score) = std::tuple(query, reference, score);
  }
  return joined;
}

// Whether `better` leaves no room for `worse` as a row of its own. Footage that either video shows twice is a
// repeat. A scene that merely resembles itself is not, and gives itself away by going on beyond a stretch
// that is still, or poorer than the other.
bool supersedes(const Verdict& better, const Verdict& worse) {
  constexpr double kAsGood = 0.9;
  constexpr double kClearRepeat = 0.75;
  constexpr double kMostly = 0.5;
  const bool same_query = shareWithin(worse.stretch.query, better.stretch.query) > kMostly;
  const bool same_reference = shareWithin(worse.stretch.reference, better.stretch.reference) > kMostly;
  const auto worth = [](const Stretch& s) { return s.score * std::sqrt(1 + s.query.length()); };
  if (same_query && same_reference) return worth(worse.stretch) <= worth(better.stretch);
  // A chorus that is played again is less alike than the very one that was copied.
  if (worse.stretch.by == Basis::kSound)
    return same_query && worse.stretch.likeness < kAsGood * better.stretch.likeness;
  if ((!same_query && !same_reference) || !worse.scene_goes_on) return false;
  return worse.still ? !better.still || worth(worse.stretch) <= worth(better.stretch)
                     : worse.stretch.score < std::min(kClearRepeat, kAsGood * better.stretch.score);
}

// Seconds: how far a frame pair may lie from the line, and from the last one that carried the stretch on.
constexpr double kOffLine = 1.1;
constexpr double kLongestSilence = 2.6;
// A keyframe stands for about this many seconds on either side.
constexpr double kKeyframeReach = 0.5;
// This near the end of a video, there is no further keyframe to ask.
constexpr double kLastKeyframeReach = 1.5;
// A strong frame pair has this share of the score of the stretch's median keyframe.
constexpr double kStrongShare = 0.08;

// Two unrelated pictures can have dozens of edges alike. Those of a copy lie near their place, and have all
// moved the same way.
bool featuresAgree(const FramePair& pair, const Stretch& stretch) {
  constexpr int kLeastAgreeing = 5;
  // Shares of the picture.
  constexpr double kLargestShift = 0.3;
  constexpr double kSameShift = 0.15;
  const auto shiftOf = [&](const Correspondence& match) {
    const Place seen = stretch.edits.mirrored ? match.query.mirrored() : match.query;
    const Point expected = Homography{stretch.transform}({match.reference.x(), match.reference.y()});
    return Point{seen.x() - expected.x, seen.y() - expected.y};
  };
  return std::ranges::any_of(pair.correspondences, [&](const Correspondence& one) {
    const Point shift = shiftOf(one);
    if (std::hypot(shift.x, shift.y) > kLargestShift) return false;
    const PlaceChange change(one.reference, one.query);
    return std::ranges::count_if(pair.correspondences, [&](const Correspondence& other) {
             const auto [x, y] = shiftOf(other);
             return change.isLike({other.reference, other.query}) &&
                    std::hypot(x - shift.x, y - shift.y) <= kSameShift;
           }) >= kLeastAgreeing;
  });
}

// The best frame pair of each keyframe of the query between two times.
std::vector<const FramePair*> bestPairs(const std::vector<FramePair>& pairs, double from, double to) {
  std::vector<const FramePair*> best;
  for (auto pair = std::ranges::lower_bound(pairs, from, {}, &FramePair::query_time);
       pair != pairs.end() && pair->query_time <= to; ++pair) {
    if (best.empty() || best.back()->query_time != pair->query_time) best.push_back(&*pair);
    if (pair->score > best.back()->score) best.back() = &*pair;
  }
  return best;
}

}  // namespace

bool Verdicts::add(const Verdict& verdict) {
  if (verdict.stretch.score < kCopyScore) {
    if (!best_other || verdict.stretch.score > best_other->stretch.score) best_other = verdict;
    return false;
  }
  if (std::ranges::any_of(copies, [&](const Verdict& known) { return supersedes(known, verdict); }))
    return false;
  std::erase_if(copies, [&](const Verdict& known) { return supersedes(verdict, known); });
  copies.push_back(verdict);
  return true;
}

void Verdicts::dropExplained(double query_time) {
  std::erase_if(copies, [query_time, all = copies](const Verdict& copy) {
    const auto isCovered = [&](Span Stretch::*side) {
      const Span& span = copy.stretch.*side;
      return std::ranges::any_of(all, [&](const Verdict& other) {
        return other.stretch.score > copy.stretch.score && nearlyCovers(other.stretch.*side, span.start) &&
               nearlyCovers(other.stretch.*side, span.end);
      });
    };
    return copy.stretch.query.end < query_time && isCovered(&Stretch::query) &&
           isCovered(&Stretch::reference);
  });
}

double Verdicts::bestScore() const {
  double best = best_other ? best_other->stretch.score : -1;
  for (const Verdict& copy : copies) best = std::max(best, copy.stretch.score);
  return best;
}

Match matchOf(VideoId id, const Verdicts& verdicts, const VideoEntry& reference, const VideoEntry& query) {
  Match match{.reference = id, .stretches = {}};
  for (const Verdict& copy : verdicts.copies) match.stretches.push_back(copy.stretch);
  match.stretches = joinPieces(std::move(match.stretches));
  std::ranges::stable_sort(match.stretches, std::greater(), &Stretch::score);
  if (verdicts.copies.empty()) match.stretches.push_back(verdicts.best_other.value_or(Verdict()).stretch);
  match.doubtful = verdicts.copies.empty() ? verdicts.best_other.value_or(Verdict()).doubtful
                                           : std::ranges::all_of(verdicts.copies, &Verdict::doubtful);
  if (match.score() < kSimilarScore) return match;

  std::vector<Span> in_query;
  std::vector<Span> in_reference;
  for (const Stretch& stretch : match.stretches) {
    in_query.push_back(stretch.query);
    in_reference.push_back(stretch.reference);
  }
  const Medium medium = match.stretches.front().by == Basis::kSound ? Medium::kSound : Medium::kPicture;
  match.query_share = shareCovered(query, in_query, medium);
  match.reference_share = shareCovered(reference, in_reference, medium);
  if (verdicts.copies.empty()) {
    match.kind = MatchKind::kSimilar;
  } else if (coverAll(query, in_query, medium)) {
    match.kind = coverAll(reference, in_reference, medium) ? MatchKind::kDuplicate : MatchKind::kExcerpt;
  } else {
    match.kind = coverAll(reference, in_reference, medium) ? MatchKind::kContains : MatchKind::kOverlap;
  }
  return match;
}

void extendByFramePairs(Verdict& verdict, const Candidate& candidate, double reference_duration,
                        double query_duration) {
  Stretch& stretch = verdict.stretch;
  if (stretch.score < kCopyScore || verdict.still || stretch.edits.mirrored != candidate.mirrored) return;
  std::vector<const FramePair*> inside = bestPairs(candidate.pairs, stretch.query.start, stretch.query.end);
  if (inside.empty()) return;
  const auto median = inside.begin() + static_cast<ptrdiff_t>(inside.size() / 2);
  std::ranges::nth_element(inside, median, {}, &FramePair::score);
  const double strong = kStrongShare * (*median)->score;

  const auto extend = [&](double& query_end, double& reference_end, int direction) {
    // All in seconds of the query beyond the end.
    const double room = std::min(direction < 0 ? query_end : query_duration - query_end,
                                 ((direction * stretch.speed < 0 ? 0 : reference_duration) - reference_end) /
                                     (direction * stretch.speed));
    const auto carriesOn = [&](const FramePair& pair) {
      return pair.score >= strong &&
             std::abs(pair.reference_time - reference_end - (pair.query_time - query_end) * stretch.speed) <=
                 kOffLine &&
             featuresAgree(pair, stretch);
    };
    double reached = 0;
    for (double before = -1; reached > before;) {
      before = reached;
      const double near = query_end + direction * reached;
      const double far = near + direction * kLongestSilence;
      for (const FramePair* pair : bestPairs(candidate.pairs, std::min(near, far), std::max(near, far))) {
        if (carriesOn(*pair)) reached = std::max(reached, (pair->query_time - query_end) * direction);
      }
    }
    // A keyframe at the very end says nothing against a cut that was found there.
    if (reached < kKeyframeReach / 2) return;
    const double gain = room - reached <= kLastKeyframeReach ? room : reached + kKeyframeReach;
    query_end += direction * gain;
    reference_end += direction * gain * stretch.speed;
  };
  extend(stretch.query.start, stretch.speed < 0 ? stretch.reference.end : stretch.reference.start, -1);
  extend(stretch.query.end, stretch.speed < 0 ? stretch.reference.start : stretch.reference.end, 1);
  for (double* start : {&stretch.query.start, &stretch.reference.start}) *start = std::max(*start, 0.0);
}

}  // namespace micc
