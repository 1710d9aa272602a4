#include "libmicc/query/timeline.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <tuple>

namespace micc {
namespace {

// Seconds. The search can misplace an end by this much, since a library may have only a picture a second.
constexpr double kEndError = 0.7;
// Less than this is no shot of its own.
constexpr double kShortestPart = 0.35;
// A jump in the source's time from which two parts are two. Stored pictures place a part more exactly.
constexpr double kLeastJump = 0.3;

bool continuesPart(const SourcedSpan& before, const SourcedSpan& next) {
  constexpr double kSameSpeed = 0.2;
  const Stretch& one = before.stretch;
  const Stretch& other = next.stretch;
  return before.reference == next.reference && one.edits.mirrored == other.edits.mirrored &&
         std::abs(one.speed - other.speed) < kSameSpeed &&
         std::abs(one.referenceTime(other.query.start) - other.referenceTime(other.query.start)) < kLeastJump;
}

class Arranger {
 public:
  Arranger(const Shots& shots, double duration, const CarriesOn& carries_on)
      : shots_(shots), duration_(duration), carries_on_(carries_on) {}

  std::vector<SourcedSpan> run(std::vector<SourcedSpan> found) {
    choose(std::move(found));
    for (size_t next = 0; next <= parts_.size(); ++next) closeGap(next);
    std::vector<SourcedSpan> joined;
    for (const SourcedSpan& part : parts_) {
      if (part.stretch.query.length() <= 0 && duration_ > 0) continue;
      if (joined.empty() || !join(joined.back(), part)) joined.push_back(part);
    }
    for (SourcedSpan& part : joined) {
      for (double* time : {&part.stretch.reference.start, &part.stretch.reference.end})
        *time = std::clamp(*time, 0.0, part.reference_duration);
    }
    return joined;
  }

 private:
  // Of several copies of one source, that which covers most of the query takes all that it can.
  void choose(std::vector<SourcedSpan> found) {
    constexpr double kCoverWorth = 0.5;
    std::map<VideoId, double> covered;
    double most = 0;
    for (const SourcedSpan& part : found)
      most = std::max(most, covered[part.reference] += part.stretch.query.length());
    const auto worth = [&](const SourcedSpan& part) {
      return (part.stretch.query.length() + kEndError) *
             (part.stretch.score + kCoverWorth * covered[part.reference] / (most + kEndError));
    };
    std::ranges::stable_sort(found, std::greater(), worth);
    std::map<double, SourcedSpan> taken;  // by their ends
    for (const SourcedSpan& part : found) {
      const Span whole = part.stretch.query;
      std::vector<Span> free = {whole};
      for (auto other = taken.lower_bound(whole.start);
           other != taken.end() && other->second.stretch.query.start <= whole.end; ++other) {
        free.back().end = other->second.stretch.query.start;
        free.push_back({other->first, whole.end});
      }
      for (const Span span : free) {
        // What is left beside a better part is mostly the error of its end.
        if (span.length() < std::min(whole.length(), kEndError)) continue;
        if (const auto [place, is_new] = taken.emplace(span.end, part); is_new) place->second.moveEnds(span);
      }
    }
    for (const auto& [end, part] : taken) parts_.push_back(part);
  }

  bool isCut(double time) const {
    return time <= 0 || time >= duration_ || std::ranges::binary_search(shots_.cuts(), time);
  }

  // Whether `part` may take the piece of a gap that lies next to it.
  bool mayTake(const SourcedSpan& part, Span piece, bool same_shot) const {
    for (const double time : {piece.start, piece.end}) {
      const double there = part.stretch.referenceTime(time);
      if (there < -kEndError || there > part.reference_duration + kEndError) return false;
    }
    if (same_shot && piece.length() < kShortestPart) return true;
    return carries_on_(part, piece).value_or(same_shot && piece.length() < 2 * kEndError);
  }

  // Between the part of this number and the one before. Either may be absent.
  void closeGap(size_t number) {
    SourcedSpan* before = number > 0 ? &parts_[number - 1] : nullptr;
    SourcedSpan* next = number < parts_.size() ? &parts_[number] : nullptr;
    Span gap = {before ? before->stretch.query.end : 0, next ? next->stretch.query.start : duration_};
    if (gap.length() > 0) shareOut(before, next, gap);
    if (gap.length() < 2 * kEndError && !isCut(gap.start) && !isCut(gap.end)) {
      gap.start = gap.end = shots_.likeliestCut(aroundGap(before, next, gap));
    } else {
      if (!isCut(gap.start)) gap.start = shots_.likeliestCut(aroundGap(before, next, {gap.start, gap.start}));
      if (!isCut(gap.end)) gap.end = shots_.likeliestCut(aroundGap(before, next, {gap.end, gap.end}));
      gap.start = std::min(gap.start, gap.end);
    }
    if (before) before->moveEnds({before->stretch.query.start, gap.start});
    if (next) next->moveEnds({gap.end, next->stretch.query.end});
  }

  // Shot by shot, from both sides. A cut that was not seen is left to likeliestCut().
  void shareOut(const SourcedSpan* before, const SourcedSpan* next, Span& gap) const {
    const std::vector<Span> pieces = shots_.within(gap);
    if (pieces.size() == 1 && !isCut(gap.start) && !isCut(gap.end) && gap.length() < 2 * kEndError) return;
    auto first = pieces.begin();
    auto last = pieces.end();
    // A piece belongs first to the part that it shares a shot with.
    if (next && !isCut(gap.end) && mayTake(*next, last[-1], true)) gap.end = (--last)->start;
    while (before && first != last && mayTake(*before, *first, !isCut(gap.start))) gap.start = (first++)->end;
    while (next && first != last && mayTake(*next, last[-1], !isCut(gap.end))) gap.end = (--last)->start;
  }

  // Where the true end may lie, without taking more than half of either part.
  Span aroundGap(const SourcedSpan* before, const SourcedSpan* next, Span gap) const {
    const auto middle = [](const SourcedSpan& part) {
      return (part.stretch.query.start + part.stretch.query.end) / 2;
    };
    const double reach = std::min({kEndError, gap.start - (before ? middle(*before) : 0),
                                   (next ? middle(*next) : duration_) - gap.end});
    return {gap.start - reach, gap.end + reach};
  }

  static bool join(SourcedSpan& before, const SourcedSpan& next) {
    if (next.stretch.query.start - before.stretch.query.end >= kShortestPart || !continuesPart(before, next))
      return false;
    const Span query = {before.stretch.query.start, next.stretch.query.end};
    const Span reference = {std::min(before.stretch.reference.start, next.stretch.reference.start),
                            std::max(before.stretch.reference.end, next.stretch.reference.end)};
    const double score = std::max(before.stretch.score, next.stretch.score);
    if (next.stretch.query.length() > before.stretch.query.length()) before = next;
    std::tie(before.stretch.query, before.stretch.reference, before.stretch.score) =
        std::tuple(query, reference, score);
    return true;
  }

  const Shots& shots_;
  double duration_;
  const CarriesOn& carries_on_;
  std::vector<SourcedSpan> parts_;
};

}  // namespace

void SourcedSpan::moveEnds(Span query) {
  const auto [start, end] =
      std::minmax({stretch.referenceTime(query.start), stretch.referenceTime(query.end)});
  stretch.query = query;
  stretch.reference = {start, end};
}

std::vector<SourcedSpan> arrangeTimeline(std::vector<SourcedSpan> found, const Shots& shots, double duration,
                                         const CarriesOn& carries_on) {
  return Arranger(shots, duration, carries_on).run(std::move(found));
}

}  // namespace micc
