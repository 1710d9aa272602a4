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

double referenceTimeAt(const Stretch& stretch, double query_time) {
  return stretch.reference.start + (query_time - stretch.query.start) * stretch.speed;
}

// Whether `next`, which starts no earlier, carries `stretch` on after a moment that could not be checked.
bool continues(const Stretch& stretch, const Stretch& next) {
  constexpr double kLongestGap = 2;
  constexpr double kLargestJump = 0.5;
  return next.edits.mirrored == stretch.edits.mirrored &&
         next.query.start <= stretch.query.end + kLongestGap &&
         std::abs(referenceTimeAt(stretch, next.query.start) - next.reference.start) <= kLargestJump;
}

std::vector<Stretch> joinPieces(std::vector<Stretch> pieces) {
  std::sort(pieces.begin(), pieces.end(),
            [](const Stretch& a, const Stretch& b) { return a.query.start < b.query.start; });
  std::vector<Stretch> joined;
  for (const Stretch& piece : pieces) {
    const auto before = std::find_if(joined.rbegin(), joined.rend(),
                                     [&](const Stretch& stretch) { return continues(stretch, piece); });
    if (before == joined.rend()) {
      joined.push_back(piece);
      continue;
    }
    const Span query = {before->query.start, std::max(before->query.end, piece.query.end)};
    const Span reference = {before->reference.start, std::max(before->reference.end, piece.reference.end)};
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
  if ((!same_query && !same_reference) || !worse.scene_goes_on) return false;
  return worse.still ? !better.still || worth(worse.stretch) <= worth(better.stretch)
                     : worse.stretch.score < std::min(kClearRepeat, kAsGood * better.stretch.score);
}

}  // namespace

bool Verdicts::add(const Verdict& verdict) {
  if (verdict.stretch.score < kCopyScore) {
    if (!best_other || verdict.stretch.score > best_other->score) best_other = verdict.stretch;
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
      return std::ranges::any_of(
          all,
          [&](const Stretch& other) {
            return other.score > copy.stretch.score && nearlyCovers(other.*side, span.start) &&
                   nearlyCovers(other.*side, span.end);
          },
          &Verdict::stretch);
    };
    return copy.stretch.query.end < query_time && isCovered(&Stretch::query) &&
           isCovered(&Stretch::reference);
  });
}

double Verdicts::bestScore() const {
  double best = best_other ? best_other->score : -1;
  for (const Verdict& copy : copies) best = std::max(best, copy.stretch.score);
  return best;
}

Match matchOf(VideoId id, const Verdicts& verdicts, const VideoEntry& reference, const VideoEntry& query) {
  Match match{.reference = id, .stretches = {}};
  for (const Verdict& copy : verdicts.copies) match.stretches.push_back(copy.stretch);
  match.stretches = joinPieces(std::move(match.stretches));
  std::ranges::stable_sort(match.stretches, std::greater(), &Stretch::score);
  if (verdicts.copies.empty()) match.stretches.push_back(verdicts.best_other.value_or(Stretch()));
  if (match.score() < kSimilarScore) return match;

  std::vector<Span> in_query;
  std::vector<Span> in_reference;
  for (const Stretch& stretch : match.stretches) {
    in_query.push_back(stretch.query);
    in_reference.push_back(stretch.reference);
  }
  match.query_share = Filmstrip(query).shareCovered(in_query);
  match.reference_share = Filmstrip(reference).shareCovered(in_reference);
  const bool all_of_reference = coverAll(Filmstrip(reference), in_reference);
  if (verdicts.copies.empty()) {
    match.kind = MatchKind::kSimilar;
  } else if (coverAll(Filmstrip(query), in_query)) {
    match.kind = all_of_reference ? MatchKind::kDuplicate : MatchKind::kExcerpt;
  } else {
    match.kind = all_of_reference ? MatchKind::kContains : MatchKind::kOverlap;
  }
  return match;
}

}  // namespace micc
