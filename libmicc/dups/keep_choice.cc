#include "libmicc/dups/keep_choice.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <set>
#include <span>

namespace micc {
namespace {

constexpr double kPixelsTolerance = 1.1;
constexpr double kFrameRateTolerance = 1.1;
constexpr double kBitRateTolerance = 1.15;
constexpr double kLengthToleranceSeconds = 0.3;
// Blank time and speed are known only from the stored pictures.
constexpr double kBlankToleranceSeconds = 1.5;
// Whether A is a crop of B or is set into B cannot be seen from the two alone. Crops mostly keep more than
// this share of the area, and insets mostly fill less.
constexpr double kInsetShare = 0.4;

struct Contender {
  const Content* content;
  int edits = 0;    // the number of rivals beside which it looks edited
  double pace = 1;  // seconds of the least edited rival in each of its own

  const VideoFacts& facts() const { return content->facts; }
  std::string_view path() const { return content->first().file.path; }
};

// A contender is behind if its `at_best` is below another's `value`.
struct Merit {
  double value;
  double at_best = value;
};

Merit withinFactor(double value, double tolerance) { return {value, value * tolerance}; }

Merit completeness(const Contender& copy) {
  const double blank = copy.content->blank_seconds;
  const double doubt = blank > 0 || copy.pace != 1 ? kBlankToleranceSeconds : 0;
  const double shown = (copy.facts().duration - blank) * copy.pace;
  return {shown - doubt, shown + doubt + kLengthToleranceSeconds};
}

struct KeepTest {
  std::string_view reason;
  Merit (*merit)(const Contender&);
};

// These outweigh the quality.
constexpr auto kStandingTests = std::to_array<KeepTest>({
    {"the other copies are offline",
     [](const Contender& c) { return Merit{1.0 * c.content->first().isPresent()}; }},
    {"the other copies may not last",
     [](const Contender& c) { return Merit{1.0 * c.content->first().place.transient.empty()}; }},
    {"most complete", completeness},
    {"undamaged", [](const Contender& c) { return Merit{1.0 * c.facts().damage.empty()}; }},
    {"in a preferred folder", [](const Contender& c) { return Merit{1.0 * c.content->first().preference}; }},
});
constexpr std::array<KeepTest, 1> kEditTest = {
    {{"least edited", [](const Contender& c) { return Merit{-1.0 * c.edits}; }}}};

// These give a first guess at the quality, and choose among copies that a look cannot tell apart.
constexpr auto kHeaderTests = std::to_array<KeepTest>({
    {"highest resolution",
     [](const Contender& c) {
       return withinFactor(1.0 * c.facts().width * c.facts().height, kPixelsTolerance);
     }},
    {"most sound tracks", [](const Contender& c) { return Merit{1.0 * c.facts().audio_tracks}; }},
    {"most subtitle tracks", [](const Contender& c) { return Merit{1.0 * c.facts().subtitle_tracks}; }},
    {"highest frame rate",
     [](const Contender& c) { return withinFactor(c.facts().frame_rate, kFrameRateTolerance); }},
    {"highest bit rate for its codec",
     [](const Contender& c) { return withinFactor(effectiveBitRate(c.facts()), kBitRateTolerance); }},
});

// Most edits count against both, as does not matching at all. That favours the way that most copies are.
bool looksEdited(const VideoFacts& own, const VideoFacts& other, const SharedStretch& stretch) {
  if (own.isSoundAlone()) return changesSpeed(stretch);
  const Edits& edits = stretch.edits;
  const double other_area = stretch.other_width * stretch.other_height;
  const bool has_bars = !edits.inset && kPixelsTolerance * other_area < 1;
  return has_bars || edits.mirrored || edits.rotated || edits.negative || edits.reversed ||
         changesSpeed(stretch) || isSqueezed(own, other, stretch) || stretch.likeness < kPlainLikeness ||
         (edits.inset && other_area < kInsetShare) || (edits.cropped && 1 / other_area >= kInsetShare);
}

// Each copy is held against a few rivals: those that have been paired with the most.
std::vector<Contender> contendersOf(const std::vector<const Content*>& copies, const Pairings& pairings) {
  constexpr size_t kRivalsAsked = 8;
  std::vector<const Content*> panel = copies;
  std::ranges::sort(panel, {}, [&](const Content* copy) {
    const auto partners = pairings.find(copy->id);
    return std::pair(partners == pairings.end() ? 0 : -std::ssize(partners->second),
                     std::string_view(copy->first().file.path));
  });
  std::vector<Contender> contenders;
  for (const Content* copy : copies) {
    Contender& contender = contenders.emplace_back(Contender{copy});
    for (size_t number = 0, asked = 0; number < panel.size() && asked < kRivalsAsked; ++number) {
      const Content* rival = panel[number];
      if (rival == copy) continue;
      ++asked;
      const Pairing* pairing = findPairing(pairings, copy->id, rival->id);
      contender.edits += !pairing || looksEdited(copy->facts, rival->facts, pairing->longest());
    }
  }
  if (contenders.empty()) return contenders;
  // Slow motion is longer, but no more complete.
  const ContentId plainest = std::ranges::min(contenders, {}, [](const Contender& copy) {
                               return std::pair(copy.edits, copy.path());
                             }).content->id;
  for (Contender& copy : contenders) {
    const Pairing* pairing = findPairing(pairings, copy.content->id, plainest);
    if (pairing && changesSpeed(pairing->longest()) && pairing->longest().own.length() > 0)
      copy.pace = pairing->longest().other.length() / pairing->longest().own.length();
  }
  return contenders;
}

// Returns the reason of the last test that dropped any, or else `reason`.
std::string_view dropBehind(std::vector<Contender>& left, std::span<const KeepTest> tests,
                            std::string_view reason) {
  for (const KeepTest& test : tests) {
    double best = test.merit(left[0]).value;
    for (const Contender& copy : left) best = std::max(best, test.merit(copy).value);
    if (std::erase_if(left, [&](const Contender& copy) { return test.merit(copy).at_best < best; }) > 0)
      reason = test.reason;
  }
  return reason;
}

KeepChoice chooseByHeaders(std::vector<Contender> left, std::string_view reason) {
  reason = dropBehind(left, kHeaderTests, reason);
  const auto order = [](const Contender& a, const Contender& b) {
    return orderOfEquals(a.content->first(), b.content->first());
  };
  std::ranges::partial_sort(left, left.begin() + std::min<size_t>(2, left.size()),
                            [&](const Contender& a, const Contender& b) { return order(a, b).sign < 0; });
  return {left[0].content, left.size() > 1 ? order(left[0], left[1]).reason : reason};
}

// All rivals meet the best copy so far at once, so that it is decoded once. The one that leads it by most
// takes its place. Samples narrow the field cheaply, and whole comparisons have the last word.
class Contest {
 public:
  Contest(const Content& guess, int least_edits, const Pairings& pairings, const Prover& prover)
      : best_(&guess), least_edits_(least_edits), pairings_(pairings), prover_(prover) {}

  const Content* best() const { return best_; }
  // Of the last round: the rivals that were not behind, and what the others were behind in.
  const std::vector<Contender>& equals() const { return equals_; }
  std::string_view advantage() const { return advantage_; }

  // False if it has to wait for the prover.
  bool run(std::vector<Contender> rivals, ProofDepth depth) {
    while (true) {
      std::erase_if(rivals, [&](const Contender& rival) { return rival.content == best_; });
      const Content* before = best_;
      if (!runRound(rivals, depth)) return false;
      if (best_ == before) return true;
      if (depth == ProofDepth::kSample) rivals = leaders_;
    }
  }

 private:
  bool runRound(const std::vector<Contender>& rivals, ProofDepth depth) {
    leaders_.clear();
    equals_.clear();
    advantage_ = {};
    bool known = true;
    std::pair<const Content*, double> winner = {best_, -INFINITY};
    for (const Contender& rival : rivals) {
      const std::optional<Comparison> found = compare(*rival.content, *best_, depth);
      known &= found.has_value();
      if (!found) continue;
      // The search can imagine an edit. A rival has none if all of the best copy's frames are among its own.
      if (rival.edits > least_edits_) {
        if (found->lead <= 0) continue;
        const std::optional<Comparison> back = compare(*best_, *rival.content, depth);
        known &= back.has_value();
        if (!back || !back->foundAllFrames()) continue;
      }
      if (found->lead == 0) equals_.push_back(rival);
      if (found->lead < 0 && advantage_ != kBestPicture)
        advantage_ = found->picture.lead < 0 ? kBestPicture : "holds all that the others do";
      if (found->lead <= 0) continue;
      leaders_.push_back(rival);
      if (found->picture.gain > winner.second) winner = {rival.content, found->picture.gain};
    }
    if (known) best_ = winner.first;
    return known;
  }

  std::optional<Comparison> compare(const Content& own, const Content& kept, ProofDepth depth) const {
    const FilePair pair{{own}, {kept}, findPairing(pairings_, own.id, kept.id)};
    if (!canBeCompared(pair)) return Comparison();
    return depth == ProofDepth::kSample ? quickComparison(pair, prover_) : prover_(pair, depth);
  }

  static constexpr std::string_view kBestPicture = "best picture";

  const Content* best_;
  int least_edits_;
  const Pairings& pairings_;
  const Prover& prover_;
  std::vector<Contender> leaders_;
  std::vector<Contender> equals_;
  std::string_view advantage_;
};

}  // namespace

KeepChoice chooseCopy(const std::vector<const Content*>& copies, const Pairings& pairings,
                      const Prover& prover) {
  std::vector<Contender> left = contendersOf(copies, pairings);
  std::string_view standing = dropBehind(left, kStandingTests, {});
  std::ranges::sort(left, {}, &Contender::path);
  std::vector<Contender> unedited = left;
  standing = dropBehind(unedited, kEditTest, standing);
  const KeepChoice guess = chooseByHeaders(unedited, standing);
  Contest contest(*guess.best, unedited[0].edits, pairings, prover);
  if (!contest.run(unedited, ProofDepth::kSample)) return {contest.best(), {}, false};
  contest.run(left, ProofDepth::kWhole);
  if (unedited.size() == 1 && contest.best() == guess.best) return guess;
  std::vector<Contender> equals = contest.equals();
  equals.push_back({contest.best()});
  const KeepChoice among_equals = chooseByHeaders(equals, contest.advantage());
  const bool by_headers = among_equals.best == contest.best() && !among_equals.reason.empty();
  return {contest.best(),
          by_headers ? among_equals.reason : "better than another copy, and no worse than any"};
}

std::vector<const Content*> rankCopies(const std::vector<const Content*>& copies, const Pairings& pairings) {
  std::vector<const Content*> ranking;
  for (std::vector<Contender> left = contendersOf(copies, pairings); !left.empty();) {
    std::vector<Contender> leading = left;
    dropBehind(leading, kStandingTests, {});
    dropBehind(leading, kEditTest, {});
    dropBehind(leading, kHeaderTests, {});
    std::ranges::sort(leading, [](const Contender& a, const Contender& b) {
      return orderOfEquals(a.content->first(), b.content->first()).sign < 0;
    });
    std::set<const Content*> ranked;
    for (const Contender& copy : leading) ranked.insert(ranking.emplace_back(copy.content));
    std::erase_if(left, [&](const Contender& copy) { return ranked.contains(copy.content); });
  }
  return ranking;
}

}  // namespace micc
