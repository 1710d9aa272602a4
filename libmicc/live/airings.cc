#include "libmicc/live/airings.h"

#include <algorithm>
#include <cmath>

#include "libmicc/search/filmstrip.h"

namespace micc {
namespace {

// Seconds by which two searches can differ on one end of a stretch, or on its offset.
constexpr double kSearchesDiffer = 1;

// The reference's times at the stretch's start and end in the stream.
double& referenceAtStart(Stretch& stretch) {
  return stretch.speed < 0 ? stretch.reference.end : stretch.reference.start;
}
double& referenceAtEnd(Stretch& stretch) {
  return stretch.speed < 0 ? stretch.reference.start : stretch.reference.end;
}

bool isOneReference(const Airing& one, const Airing& other) {
  return std::ranges::find_first_of(one.references, other.references) != one.references.end();
}

bool overlapMostly(const Span& one, const Span& other) {
  const double shared = std::min(one.end, other.end) - std::max(one.start, other.start);
  return shared >= std::min(one.length(), other.length()) / 2;
}

// Whether `next` keeps the time that `known` has at its end.
bool keepsTime(Stretch known, const Stretch& next) {
  const double time = std::clamp(known.query.end, next.query.start, next.query.end);
  const double expected = referenceAtEnd(known) + (time - known.query.end) * known.speed;
  return known.edits.reversed == next.edits.reversed &&
         std::abs(next.referenceTime(time) - expected) <= kSearchesDiffer;
}

// `next` with the ends of `known` that it has not reached, as after damage or beyond the window.
Airing revised(Airing known, Airing next, bool seen_whole) {
  Stretch& before = known.stretch;
  Stretch& after = next.stretch;
  const bool in_time = keepsTime(before, after);
  const bool ends_early = after.query.end < before.query.end - kSearchesDiffer;
  if (!in_time && ends_early && after.score < before.score) return known;
  const bool keep_start = seen_whole ? in_time && before.query.start < after.query.start - kSearchesDiffer
                                     : before.query.start < after.query.start;
  const bool keep_end = (in_time || !seen_whole) && ends_early;
  if (keep_start) {
    after.query.start = before.query.start;
    referenceAtStart(after) = referenceAtStart(before);
    next.clock_start = known.clock_start;
  }
  if (keep_end) {
    after.query.end = before.query.end;
    referenceAtEnd(after) = referenceAtEnd(before);
    next.clock_end = known.clock_end;
  }
  if (keep_start || keep_end) after.score = std::max(after.score, before.score);
  // In a still scene, each search may choose another offset.
  if (after.reference.length() < 0) std::swap(after.reference.start, after.reference.end);
  return next;
}

}  // namespace

bool Airing::isPlayedOut() const {
  const double left =
      stretch.speed < 0 ? stretch.reference.start : durationOf(*entry) - stretch.reference.end;
  return left < kSearchesDiffer * std::min(1.0, std::abs(stretch.speed));
}

bool Airings::cutOffClosed(Airing& airing) const {
  Stretch& stretch = airing.stretch;
  for (const Airing& closed : closed_) {
    if (!isOneReference(closed, airing) || !overlapMostly(closed.stretch.query, stretch.query)) continue;
    const double end = closed.stretch.query.end;
    if (stretch.query.end < end + kLatestVerdict) return false;
    referenceAtStart(stretch) = stretch.referenceTime(end);
    stretch.query.start = end;
    airing.clock_start = closed.clock_end;
  }
  return true;
}

void Airings::update(std::vector<Airing> found, Span window, double earliest_end) {
  const auto isSeenWhole = [&](const Airing& airing) {
    return window.start == 0 || airing.stretch.query.start > window.start + kSearchesDiffer;
  };
  std::erase_if(closed_, [&](const Airing& airing) { return airing.stretch.query.end < window.start; });
  for (OpenAiring& open : open_) open.found = false;
  std::ranges::stable_sort(found, std::greater(), [](const Airing& airing) { return airing.stretch.score; });
  for (Airing& airing : found) {
    if (!cutOffClosed(airing)) continue;
    const auto same = std::ranges::find_if(open_, [&](const OpenAiring& open) {
      const Stretch& known = open.airing.stretch;
      return isOneReference(open.airing, airing) &&
             (overlapMostly(known.query, airing.stretch.query) || keepsTime(known, airing.stretch));
    });
    if (same == open_.end()) {
      if (airing.stretch.query.end >= earliest_end) open_.push_back({std::move(airing)});
    } else if (!same->found || keepsTime(same->airing.stretch, airing.stretch)) {
      *same = {revised(same->airing, std::move(airing), isSeenWhole(same->airing))};
    }
  }
  for (OpenAiring& open : open_) {
    if (!open.found && isSeenWhole(open.airing) &&
        window.end <= open.airing.stretch.query.end + kLatestVerdict)
      open.stands = false;
  }
}

bool Airings::anyOpen(const Test& test) const {
  return std::ranges::any_of(open_, test, &OpenAiring::airing);
}

std::vector<Airing> Airings::close(const Test& is_over) {
  std::vector<Airing> over;
  std::erase_if(open_, [&](const OpenAiring& open) {
    if (!is_over(open.airing)) return false;
    if (open.stands) over.push_back(open.airing);
    return true;
  });
  std::ranges::stable_sort(over, {}, [](const Airing& airing) { return airing.stretch.query.end; });
  closed_.insert(closed_.end(), over.begin(), over.end());
  return over;
}

}  // namespace micc
