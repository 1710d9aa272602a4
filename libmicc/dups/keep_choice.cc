#include "libmicc/dups/keep_choice.h"

#include <algorithm>
#include <array>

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

constexpr std::string_view kPresentReason = "the other copies are offline";
constexpr std::string_view kPreferredReason = "in a preferred folder";
constexpr std::string_view kOldestReason = "oldest of equal copies";
constexpr std::string_view kFirstNameReason = "first by name of equal copies";

struct Contender {
  const Holding* holding;
  int edits = 0;    // the number of rivals beside which it looks edited
  double pace = 1;  // seconds of the least edited rival in each of its own

  const VideoFacts& facts() const { return holding->facts; }
  std::string_view path() const { return holding->first().file.path; }
};

// A contender is behind if its `at_best` is below another's `value`.
struct Merit {
  double value;
  double at_best = value;
};

Merit withinFactor(double value, double tolerance) { return {value, value * tolerance}; }

// Roughly how much picture a codec gets from a bit, beside H.264.
double efficiencyOf(std::string_view codec) {
  constexpr std::array<std::pair<std::string_view, double>, 7> kEfficiencies = {{{"av1", 1.8},
                                                                                 {"hevc", 1.5},
                                                                                 {"vp9", 1.4},
                                                                                 {"h264", 1},
                                                                                 {"vp8", 0.8},
                                                                                 {"mpeg4", 0.4},
                                                                                 {"mpeg2video", 0.3}}};
  constexpr double kOlderOrIntraOnly = 0.2;
  const auto found = std::ranges::find(kEfficiencies, codec, [](const auto& entry) { return entry.first; });
  return found == kEfficiencies.end() ? kOlderOrIntraOnly : found->second;
}

Merit completeness(const Contender& copy) {
  const double blank = copy.holding->blank_seconds;
  const double doubt = blank > 0 || copy.pace != 1 ? kBlankToleranceSeconds : 0;
  const double shown = (copy.facts().duration - blank) * copy.pace;
  return {shown - doubt, shown + doubt + kLengthToleranceSeconds};
}

struct KeepTest {
  std::string_view reason;
  Merit (*merit)(const Contender&);
};

constexpr std::array<KeepTest, 11> kKeepTests = {{
    {kPresentReason, [](const Contender& c) { return Merit{1.0 * c.holding->first().isPresent()}; }},
    {"most complete", completeness},
    {"undamaged", [](const Contender& c) { return Merit{1.0 * c.facts().damage.empty()}; }},
    {kPreferredReason, [](const Contender& c) { return Merit{1.0 * c.holding->first().preference}; }},
    {"least edited", [](const Contender& c) { return Merit{-1.0 * c.edits}; }},
    {"highest resolution",
     [](const Contender& c) {
       return withinFactor(1.0 * c.facts().width * c.facts().height, kPixelsTolerance);
     }},
    {"most sound tracks", [](const Contender& c) { return Merit{1.0 * c.facts().audio_tracks}; }},
    {"most subtitle tracks", [](const Contender& c) { return Merit{1.0 * c.facts().subtitle_tracks}; }},
    {"highest frame rate",
     [](const Contender& c) { return withinFactor(c.facts().frame_rate, kFrameRateTolerance); }},
    {"highest bit rate for its codec",
     [](const Contender& c) {
       return withinFactor(c.facts().bit_rate * efficiencyOf(c.facts().codec), kBitRateTolerance);
     }},
    {kOldestReason,
     [](const Contender& c) { return Merit{-1.0 * c.holding->first().file.stamp.modified_ns}; }},
}};

// Most edits count against both, as does not matching at all. That favours the way that most copies are.
bool looksEdited(const VideoFacts& own, const VideoFacts& other, const SharedStretch& stretch) {
  const Edits& edits = stretch.edits;
  const double other_area = stretch.other_width * stretch.other_height;
  const bool has_bars = !edits.inset && hasClearlyMorePixels(1, other_area);
  return has_bars || edits.mirrored || edits.rotated || changesSpeed(stretch) ||
         isSqueezed(own, other, stretch) || stretch.likeness < kPlainLikeness ||
         (edits.inset && other_area < kInsetShare) || (edits.cropped && 1 / other_area >= kInsetShare);
}

std::vector<Contender> contendersOf(const std::vector<const Holding*>& copies, const Pairings& pairings) {
  std::vector<Contender> contenders;
  for (const Holding* copy : copies) {
    Contender& contender = contenders.emplace_back(Contender{copy});
    for (const Holding* rival : copies) {
      const Pairing* pairing = findPairing(pairings, copy->content, rival->content);
      contender.edits +=
          copy != rival && (!pairing || looksEdited(copy->facts, rival->facts, pairing->longest()));
    }
  }
  if (contenders.empty()) return contenders;
  // Slow motion is longer, but no more complete.
  const ContentId plainest = std::ranges::min(contenders, {}, [](const Contender& copy) {
                               return std::pair(copy.edits, copy.path());
                             }).holding->content;
  for (Contender& copy : contenders) {
    const Pairing* pairing = findPairing(pairings, copy.holding->content, plainest);
    if (pairing && changesSpeed(pairing->longest()) && pairing->longest().own.length() > 0)
      copy.pace = pairing->longest().other.length() / pairing->longest().own.length();
  }
  return contenders;
}

KeepChoice chooseContender(std::vector<Contender> left) {
  std::string_view reason;
  for (const KeepTest& test : kKeepTests) {
    double best = test.merit(left[0]).value;
    for (const Contender& copy : left) best = std::max(best, test.merit(copy).value);
    if (std::erase_if(left, [&](const Contender& copy) { return test.merit(copy).at_best < best; }) > 0)
      reason = test.reason;
  }
  return {std::ranges::min(left, {}, &Contender::path).holding, left.size() > 1 ? kFirstNameReason : reason};
}

}  // namespace

KeepChoice chooseCopy(const std::vector<const Holding*>& copies, const Pairings& pairings) {
  return chooseContender(contendersOf(copies, pairings));
}

std::vector<const Holding*> rankCopies(const std::vector<const Holding*>& copies, const Pairings& pairings) {
  std::vector<const Holding*> ranking;
  for (std::vector<Contender> left = contendersOf(copies, pairings); !left.empty();) {
    ranking.push_back(chooseContender(left).best);
    std::erase_if(left, [&](const Contender& copy) { return copy.holding == ranking.back(); });
  }
  return ranking;
}

std::string_view reasonForFirstFile(const Holding& holding) {
  const HeldFile& first = holding.files.at(0);
  const HeldFile& second = holding.files.at(1);
  if (first.isPresent() != second.isPresent()) return kPresentReason;
  if (first.preference != second.preference) return kPreferredReason;
  if (first.is_link != second.is_link) return "the other copies are links";
  if (first.linked_to != second.linked_to || first.shares_space != second.shares_space)
    return "has other names";
  return first.file.stamp.modified_ns != second.file.stamp.modified_ns ? kOldestReason : kFirstNameReason;
}

bool isSqueezed(const VideoFacts& own, const VideoFacts& other, const SharedStretch& stretch) {
  // Encoders round sides to multiples of 16.
  constexpr double kShapeTolerance = 1.06;
  const double shape = (stretch.other_width * own.width) / (stretch.other_height * own.height);
  const double change = shape * other.height / other.width;
  return !stretch.edits.rotated && std::max(change, 1 / change) > kShapeTolerance;
}

bool hasClearlyMorePixels(double pixels, double other_pixels) {
  return pixels > kPixelsTolerance * other_pixels;
}

}  // namespace micc
