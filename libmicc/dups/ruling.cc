#include "libmicc/dups/ruling.h"

#include <algorithm>
#include <cmath>

namespace micc {
namespace {

constexpr std::string_view kOtherSpeed = "it plays at another speed";

// Why a file stays, whatever it shows. Empty if nothing speaks against deleting it, as in the next three.
std::string fileObstacle(const FilePair& pair) {
  const PlacedFile& own = pair.own.placed;
  const PlacedFile& kept = pair.kept.placed;
  if (!own.isPresent()) return "it is offline";
  if (!kept.isPresent()) return "the other copy is offline";
  if (own.is_protected) return "it is protected";
  if (own.is_chosen) return "you chose to keep it";
  if (own.is_link) return "it is a link to a file elsewhere";
  if (own.linked_to) return "a link leads to it";
  if (own.preference > kept.preference) return "it is in a preferred folder";
  if (pair.own.content.disputed.contains(pair.kept.content.id))
    return "it was marked as no duplicate of another copy";
  return placeObstacle(own.place, kept.place, !pair.pairing);
}

// What the search saw.
std::string_view editOf(const FilePair& pair) {
  const SharedStretch& stretch = pair.pairing->longest();
  if (stretch.edits.reversed) return "it plays backwards";
  if (stretch.edits.negative) return "it is a negative";
  if (stretch.edits.mirrored) return "it is mirrored";
  if (stretch.edits.rotated) return "it is turned";
  if (stretch.edits.inset) return "it shows more around the picture";
  if (stretch.edits.cropped) return "it shows part of the picture";
  if (isSqueezed(pair.own.content.facts, pair.kept.content.facts, stretch))
    return "its picture has another shape";
  if (changesSpeed(stretch)) return kOtherSpeed;
  return {};
}

// On plain or slow footage the search can see an edit that is not there. Between files of one shape, the
// proof has the last word.
std::string_view pictureObstacle(const FilePair& pair) {
  constexpr double kSameShape = 0.98;
  const VideoFacts& own = pair.own.content.facts;
  const VideoFacts& kept = pair.kept.content.facts;
  if (own.isSoundAlone()) return {};
  if (own.still != kept.still) return own.still ? "it is a still image" : "the other is a still image";
  const double wider = (1.0 * own.width / own.height) / (1.0 * kept.width / kept.height);
  const bool reshaped = std::min(wider, 1 / wider) < kSameShape;
  const Edits& edits = pair.pairing->longest().edits;
  return reshaped || edits.mirrored || edits.negative || edits.reversed ? editOf(pair) : "";
}

// All the frames of a still scene are found at any speed, and those of a cut are found too.
std::string_view lengthObstacle(const FilePair& pair, bool excerpts) {
  // Coders and containers differ by this much, and by a frame, on how long a video is.
  constexpr double kLengthSlackSeconds = 0.25;
  const VideoFacts& own = pair.own.content.facts;
  const double frame = own.frame_rate > 0 ? 1 / own.frame_rate : 0;
  if (own.duration + frame + kLengthSlackSeconds >= pair.kept.content.facts.duration) return {};
  if (changesSpeed(pair.pairing->longest()) && pair.pairing->kind == MatchKind::kDuplicate)
    return kOtherSpeed;
  return excerpts ? "" : "it is a cut of the other";
}

// "a, b and c"
std::string inWords(const Surplus& surplus) {
  constexpr size_t kMostPhrases = 4;
  const size_t count = std::min(surplus.size(), kMostPhrases);
  std::string words;
  for (size_t i = 0; i < count; ++i)
    words += (i == 0 ? "" : i + 1 == surplus.size() ? " and " : ", ") + surplus[i];
  return count < surplus.size() ? words + " and more" : words;
}

std::string whatEachHas(const FilePair& pair, const Comparison& comparison) {
  if (comparison.own.empty()) return "could not be checked";
  const std::string edit(comparison.foundAllFrames() ? "" : editOf(pair));
  const std::string own = edit.empty() ? "it has " + inWords(comparison.own) : edit;
  Surplus kept = comparison.kept;
  std::erase_if(kept,
                [&](const std::string& phrase) { return std::ranges::count(comparison.own, phrase) > 0; });
  return kept.empty() ? own : own + "; the other has " + inWords(kept);
}

}  // namespace

bool canBeCompared(const FilePair& pair) {
  return pair.pairing && pair.own.placed.isPresent() && pair.kept.placed.isPresent() &&
         pictureObstacle(pair).empty();
}

std::optional<Comparison> quickComparison(const FilePair& pair, const Prover& prover) {
  // Transport streams add a few bytes to each frame.
  constexpr double kSameBitRate = 0.03;
  const VideoFacts& own = pair.own.content.facts;
  const VideoFacts& kept = pair.kept.content.facts;
  const bool alike = own.codec == kept.codec && own.width == kept.width && own.height == kept.height &&
                     std::abs(own.bit_rate - kept.bit_rate) <= kSameBitRate * kept.bit_rate;
  return prover(pair, alike || own.still || own.isSoundAlone() ? ProofDepth::kWhole : ProofDepth::kSample);
}

Ruling ruleOn(const FilePair& pair, bool excerpts, const Prover& prover) {
  Ruling ruling{Ruling::Fate::kKept, fileObstacle(pair)};
  if (ruling.reason.empty() && pair.pairing) ruling.reason = pictureObstacle(pair);
  if (!ruling.reason.empty()) return ruling;
  ruling.comparison = prover(pair, ProofDepth::kWhole);
  if (!ruling.comparison) return {Ruling::Fate::kWaiting, ""};
  if (!ruling.comparison->losesNothing()) {
    ruling.reason = whatEachHas(pair, *ruling.comparison);
  } else if (pair.pairing) {
    ruling.reason = lengthObstacle(pair, excerpts);
  }
  if (!ruling.reason.empty()) return ruling;
  ruling.fate = Ruling::Fate::kRedundant;
  ruling.reason = pair.pairing ? "all of it is in the kept file" : "same bytes as the kept file";
  return ruling;
}

bool isSqueezed(const VideoFacts& own, const VideoFacts& other, const SharedStretch& stretch) {
  // Encoders round sides to multiples of 16.
  constexpr double kShapeTolerance = 1.06;
  if (own.isSoundAlone()) return false;
  const double shape = (stretch.other_width * own.width) / (stretch.other_height * own.height);
  const double change = shape * other.height / other.width;
  return !stretch.edits.rotated && std::max(change, 1 / change) > kShapeTolerance;
}

}  // namespace micc
