#include "libmicc/dups/segments.h"

#include <algorithm>
#include <cmath>
#include <deque>
#include <set>
#include <tuple>
#include <utility>

namespace micc {
namespace {

// A video has a segment if it has this share of it.
constexpr double kLeastShare = 0.5;
// Beside another segment it takes more, since any stretch of that may run on for a second or two.
constexpr double kLeastShareOfRest = 0.8;
// Seconds. What is left of a stretch beside a segment is mostly the error of their ends, if it is shorter.
constexpr double kShortestRest = 3;
// Seconds that a picture counts for, so that stills have something to share.
constexpr double kInstant = 0.04;

Span common(Span one, Span other) { return {std::max(one.start, other.start), std::min(one.end, other.end)}; }
// Not positive for what common() gives of two that do not meet.
double weight(Span span) { return span.length() + kInstant; }
bool mostlyMeet(Span one, Span other) {
  return weight(common(one, other)) >= kLeastShare * std::min(weight(one), weight(other));
}

// From the stretch's own time to the other's, beyond its ends too.
Span carried(const SharedStretch& stretch, Span span) {
  const bool scaled = changesSpeed(stretch) && stretch.own.length() > 0;
  const double speed =
      (scaled ? stretch.other.length() / stretch.own.length() : 1) * (stretch.edits.reversed ? -1 : 1);
  const double middle = (stretch.own.start + stretch.own.end) / 2;
  const auto carry = [&](double time) { return middle + stretch.offset() + (time - middle) * speed; };
  return {std::min(carry(span.start), carry(span.end)), std::max(carry(span.start), carry(span.end))};
}

Edits oneAfterOther(const Edits& one, const Edits& other) {
  return {.mirrored = one.mirrored != other.mirrored,
          .rotated = one.rotated || other.rotated,
          .cropped = one.cropped || other.cropped,
          .inset = one.inset || other.inset,
          .negative = one.negative != other.negative,
          .reversed = one.reversed != other.reversed,
          .other_sound = one.other_sound || other.other_sound};
}

struct Showing {
  ContentId content;
  Span whole;  // where all of the segment would lie
  Span seen;   // what stretches bear out of that
  double score = 1;
  Edits edits = {};
};

// The showings that stretches lead to from one span. They carry nothing but that span on, so a chain of
// videos that overlap in turn is no segment.
class Tracer {
 public:
  Tracer(const Pairings& pairings, ContentId content, Span span, double least_share)
      : pairings_(pairings), least_share_(least_share) {
    add({content, span, span});
    for (; !open_.empty(); open_.pop_front()) spread(Showing(showings_[open_.front()]));
  }

  // The first is the one that it started from.
  const std::vector<Showing>& showings() const { return showings_; }
  bool reaches(ContentId content) const { return numbers_.contains(content); }

 private:
  // The number of the content's showing that is mostly at that place, or else the number of showings.
  size_t numberAt(ContentId content, Span span) const {
    for (auto [place, end] = numbers_.equal_range(content); place != end; ++place) {
      if (mostlyMeet(showings_[place->second].whole, span)) return place->second;
    }
    return showings_.size();
  }

  void spread(const Showing& from) {
    for (const auto& [other, pairing] : pairings_.at(from.content)) {
      double shared = 0;
      for (const SharedStretch& stretch : pairing.stretches)
        shared += std::max(0.0, weight(common(stretch.own, from.seen)));
      if (shared < least_share_ * weight(from.whole)) continue;
      for (const SharedStretch& stretch : pairing.stretches) {
        if (!mostlyMeet(stretch.own, from.seen)) continue;
        const Span seen = common(carried(stretch, common(stretch.own, from.seen)), stretch.other);
        if (seen.length() < 0) continue;
        const Edits edits = reversed({pairing.kind, {stretch}}).longest().edits;
        add({other, carried(stretch, from.whole), seen, stretch.score, oneAfterOther(from.edits, edits)});
      }
    }
  }

  void add(const Showing& found) {
    constexpr double kLeastGain = 0.25;
    const size_t number = numberAt(found.content, found.whole);
    if (number == showings_.size()) {
      numbers_.emplace(found.content, number);
      showings_.push_back(found);
    } else {
      Showing& known = showings_[number];
      const Span both = common(known.whole, {std::min(known.seen.start, found.seen.start),
                                             std::max(known.seen.end, found.seen.end)});
      if (both.length() < known.seen.length() + kLeastGain) return;
      known.seen = both;
    }
    open_.push_back(number);
  }

  const Pairings& pairings_;
  double least_share_;
  std::vector<Showing> showings_;
  std::multimap<ContentId, size_t> numbers_;
  std::deque<size_t> open_;
};

class SegmentFinder {
 public:
  SegmentFinder(const std::vector<ContentId>& contents, const Pairings& pairings) {
    for (const ContentId content : contents) ranks_.emplace(content, ranks_.size());
    for (const auto& [own, partners] : pairings) {
      for (const auto& [other, pairing] : partners) {
        if (ranks_.contains(own) && ranks_.contains(other)) pairings_[own][other] = pairing;
      }
    }
  }

  std::vector<Segment> run() {
    std::vector<Segment> segments;
    for (const Seed& seed : seeds()) {
      for (const Span rest : restsOf(*seed.stretch)) {
        const Tracer tracer(pairings_, seed.content, rest,
                            shown_.contains(seed.stretch) ? kLeastShareOfRest : kLeastShare);
        noteShown(tracer);
        Segment segment = segmentOf(tracer);
        if (segment.showings.size() > 1) segments.push_back(std::move(segment));
      }
    }
    return segments;
  }

 private:
  struct Seed {
    size_t agreeing;  // the content's stretches that have about these ends
    size_t from_median;
    ContentId content;
    const SharedStretch* stretch;
  };

  // The ends that most pairs agree on come first, so one poor match does not cut a segment in two.
  std::vector<Seed> seeds() const {
    std::vector<Seed> seeds;
    for (const auto& [own, partners] : pairings_) {
      std::map<std::pair<int64_t, int64_t>, std::vector<const SharedStretch*>> by_ends;
      for (const auto& [other, pairing] : partners) {
        for (const SharedStretch& stretch : pairing.stretches)
          by_ends[{std::llround(stretch.own.start), std::llround(stretch.own.end)}].push_back(&stretch);
      }
      for (auto& [ends, alike] : by_ends) {
        std::ranges::stable_sort(alike, {}, [](const SharedStretch* one) { return one->own.length(); });
        for (size_t at = 0, median = alike.size() / 2; at < alike.size(); ++at)
          seeds.push_back({alike.size(), std::max(at, median) - std::min(at, median), own, alike[at]});
      }
    }
    std::ranges::stable_sort(seeds, {}, [&](const Seed& seed) {
      return std::tuple(~seed.agreeing, seed.from_median, -seed.stretch->own.length(),
                        ranks_.at(seed.content));
    });
    return seeds;
  }

  // The parts of a stretch for which no segment has both of its videos.
  std::vector<Span> restsOf(const SharedStretch& stretch) const {
    const auto shown = shown_.find(&stretch);
    if (shown == shown_.end()) return {stretch.own};
    std::vector<Span> rests = {stretch.own};
    for (const auto& [start, end] : shown->second) {
      const double reached = std::max(rests.back().start, end);
      rests.back().end = start;
      rests.push_back({reached, stretch.own.end});
    }
    std::erase_if(rests, [](Span rest) { return rest.length() < kShortestRest; });
    return rests;
  }

  void noteShown(const Tracer& tracer) {
    for (const Showing& showing : tracer.showings()) {
      for (const auto& [other, pairing] : pairings_.at(showing.content)) {
        for (const SharedStretch& stretch : pairing.stretches) {
          const Span part = common(stretch.own, showing.whole);
          if (weight(part) > 0 && tracer.reaches(other)) shown_[&stretch].emplace(part.start, part.end);
        }
      }
    }
  }

  Segment segmentOf(const Tracer& tracer) const {
    constexpr double kAboutAll = 0.8;
    const Showing head = std::ranges::min(tracer.showings(), {}, [&](const Showing& one) {
      return std::tuple(weight(one.seen) < kAboutAll * weight(one.whole), ranks_.at(one.content),
                        one.seen.start);
    });
    Segment segment{head.content, {}};
    for (const Showing& showing : tracer.showings()) {
      const bool is_head = showing.content == head.content;
      Edits back = head.edits;
      std::swap(back.cropped, back.inset);
      const Edits edits = is_head ? Edits() : oneAfterOther(back, showing.edits);
      const Span there = carried({.own = showing.whole, .other = head.whole, .edits = edits}, showing.seen);
      // Nothing has led to the showing that the tracer started from.
      const double score = is_head ? 1 : &showing == tracer.showings().data() ? head.score : showing.score;
      segment.showings[showing.content].push_back(
          {.own = showing.seen, .other = common(there, head.seen), .score = score, .edits = edits});
    }
    for (auto& [content, stretches] : segment.showings)
      std::ranges::sort(stretches, {}, [](const SharedStretch& one) { return one.own.start; });
    return segment;
  }

  std::map<ContentId, size_t> ranks_;
  Pairings pairings_;
  std::map<const SharedStretch*, std::set<std::pair<double, double>>> shown_;
};

}  // namespace

std::vector<Segment> findSegments(const std::vector<ContentId>& contents, const Pairings& pairings) {
  return SegmentFinder(contents, pairings).run();
}

}  // namespace micc
