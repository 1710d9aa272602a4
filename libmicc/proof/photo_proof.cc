#include "libmicc/proof/photo_proof.h"

#include <algorithm>

#include "libmicc/proof/photo_pair.h"
#include "libmicc/video/still_file.h"

namespace micc {
namespace {

struct SiftedPhoto : CodedPhoto {
  Items items;
  bool damaged = false;
};

SiftedPhoto readPhoto(const ProofInput& file) {
  file.heartbeat();
  SiftedPhoto photo;
  photo.signal = siftPhoto(readStillFile(*openSource(file.path)), photo.items);
  FrameReader reader(file.path, {.heartbeat = file.heartbeat});
  photo.frame = reader.next().value();
  photo.damaged = !reader.facts().damage.empty();
  return photo;
}

bool isSamePlane(Plane first, Plane second) {
  if (first.width != second.width || first.height != second.height) return false;
  for (int y = 0; y < first.height; ++y) {
    if (!std::equal(first.row(y), first.row(y) + first.width, second.row(y))) return false;
  }
  return true;
}

// A decoder passes over bytes at the end of coded data, so of two codings only the shorter is known to hold
// nothing more.
std::optional<Comparison> compareAsEquals(const CodedPhoto& own, const CodedPhoto& kept) {
  const Frame& ours = own.frame;
  const Frame& theirs = kept.frame;
  const bool same_samples = ours.exact && theirs.exact && ours.full_range == theirs.full_range &&
                            std::ranges::equal(ours.planes, theirs.planes, isSamePlane);
  if (ours.orientation != theirs.orientation || (own.signal.hash != kept.signal.hash && !same_samples))
    return std::nullopt;
  Comparison comparison{.frames = FrameMatch::kEqual};
  if (own.signal.bytes != kept.signal.bytes)
    (own.signal.bytes > kept.signal.bytes ? comparison.own : comparison.kept) = {"a longer coding"};
  return comparison;
}

// What `own` has that does not show in planes of 8 bits with colour at half the size.
Surplus finenessBeyond(const CodedPhoto& own, const CodedPhoto& kept) {
  Surplus surplus;
  if (own.frame.traits.bits > kept.frame.traits.bits) surplus.emplace_back("a greater bit depth");
  if (own.frame.traits.transparent) surplus.emplace_back("transparency");
  if (own.signal.lossless) surplus.emplace_back("a lossless picture");
  return surplus;
}

// Each is looked at in its own size, if the other is no smaller.
Comparison comparePixels(const CodedPhoto& own, const CodedPhoto& kept) {
  const PhotoKinship ours =
      own.pixels() <= kept.pixels() ? kinshipOf(own, kept) : PhotoKinship{"more pixels"};
  // A JPEG's steps settle which came first.
  const bool settled = own.signal.steps[0] && ours.descent != Descent::kUnknown;
  const PhotoKinship theirs =
      kept.pixels() <= own.pixels() && !settled ? kinshipOf(kept, own) : PhotoKinship();
  const bool better = ours.descent == Descent::kParent || theirs.isPlainRecode();
  const bool worse = theirs.descent == Descent::kParent || ours.isPlainRecode();

  Comparison comparison{.frames = ours.difference.empty() ? FrameMatch::kFound : FrameMatch::kDifferent,
                        .lead = better - worse};
  // The larger of two copies is the likelier to stand in for the other.
  const double gain = 1 - static_cast<double>(kept.signal.bytes) / static_cast<double>(own.signal.bytes);
  comparison.picture = {comparison.lead, gain, comparison.lead < 0};
  if (comparison.lead != 0) addPhrase(better ? comparison.own : comparison.kept, "a better picture");
  if (!better && !ours.difference.empty()) addPhrase(comparison.own, ours.difference);
  if (comparison.own.empty() && (better || !ours.isPlainRecode()))
    comparison.own = {"a picture that may be no worse"};
  addPhrases(comparison.own, finenessBeyond(own, kept));
  return comparison;
}

Comparison comparePhoto(const SiftedPhoto& own, const SiftedPhoto& kept) {
  const std::optional<Comparison> equal = compareAsEquals(own, kept);
  Comparison comparison = equal ? *equal : comparePixels(own, kept);
  if (own.damaged) addPhrase(comparison.own, kDamagedPart);
  if (kept.damaged) addPhrase(comparison.own, "parts that are damaged in the other");
  addPhrases(comparison.own, own.items.beyond(kept.items, 0));
  addPhrases(comparison.kept, kept.items.beyond(own.items, 0));
  if (equal) comparison.lead = comparison.kept.empty() - comparison.own.empty();
  return comparison;
}

}  // namespace

std::vector<Comparison> comparePhotos(const ProofInput& kept, std::span<const PictureCopy> copies) {
  const SiftedPhoto kept_photo = readPhoto(kept);
  std::vector<Comparison> comparisons;
  for (const PictureCopy& copy : copies) {
    comparisons.push_back(comparePhoto(readPhoto(copy.file), kept_photo));
  }
  return comparisons;
}

}  // namespace micc
