#include "libmicc/proof/photo_pair.h"

#include <algorithm>
#include <cmath>

#include "libmicc/io/cpu.h"
#include "libmicc/proof/canvas.h"
#include "libmicc/proof/lineage.h"
#include "libmicc/proof/photo_residue.h"
#include "libmicc/proof/picture_quality.h"

namespace micc {
namespace {

constexpr int kLeastPhotoSide = 24;
constexpr FrequencyBand kCoarseBand = {1, 2};
constexpr FrequencyBand kMiddleBand = {3, 7};

// How a picture is to be turned so that it lies as another is stored. `own` turns that other upright.
Orientation relativeOrientation(Orientation orientation, Orientation own) {
  const bool transpose = orientation.transpose != own.transpose;
  if (transpose) std::swap(own.flip_columns, own.flip_rows);
  return {orientation.flip_columns != own.flip_columns, orientation.flip_rows != own.flip_rows, transpose};
}

// In full range, with colour at half the size, as most coders keep it.
Drawing layPhoto(Frame frame, const Frame& grid) {
  const Size size = {grid.planes[0].width, grid.planes[0].height};
  frame.orientation = relativeOrientation(frame.orientation, grid.orientation);
  return Canvas({size, {(size.width + 1) / 2, (size.height + 1) / 2}, size, true, true}).draw(frame);
}

// A program that works in RGB clips the colours that no screen shows. This is about how far that moves each
// pixel.
MICC_VECTORISED Image gamutExcess(const Drawing& drawing) {
  Image excess(drawing.planes[0].width, drawing.planes[0].height);
  for (int y = 0; y < excess.height; ++y) {
    const uint8_t* lumas = drawing.planes[0].row(y);
    const uint8_t* blues = drawing.planes[1].row(y / 2);
    const uint8_t* reds = drawing.planes[2].row(y / 2);
    uint8_t* out = excess.row(y);
    for (int x = 0; x < excess.width; ++x) {
      const int column = x / 2;
      const float cb = static_cast<float>(blues[column]) - 128;
      const float cr = static_cast<float>(reds[column]) - 128;
      const auto [least, most] = std::minmax({1.402F * cr, -0.344F * cb - 0.714F * cr, 1.772F * cb});
      out[x] = static_cast<uint8_t>(std::max({0.0F, lumas[x] + most - 255, -(lumas[x] + least)}) / 2);
    }
  }
  return excess;
}

// Whether the levels have moved by more than rounding them, and the means of blocks, explains.
bool hasOtherTone(const PhotoResidue& residue, const std::optional<JpegSteps>& steps) {
  constexpr float kMostToneShift = 1;
  return residue.toneShift() > kMostToneShift + (steps ? (*steps)[0] / 16 : 1);
}

std::string_view differenceInBrightness(const PhotoResidue& residue, const CodedPhoto& own, bool resized) {
  // Resizers pass from 90% to 103% of the coarse band.
  constexpr float kMostGain = 1.05F;
  const float least_gain = resized ? 0.88F : 0.95F;
  const float looseness = resized ? 1 : 0.25F;
  if (hasOtherTone(residue, own.signal.steps[0])) return "other brightness or contrast";
  if (residue.gain(kCoarseBand) > kMostGain) return "a sharper picture";
  if (residue.gain(kCoarseBand) < least_gain) return "a softer picture";
  return residue.worstBlock(looseness) > 1 ? "a part that differs" : "";
}

bool hasOtherColours(const Drawing& ours, const Drawing& theirs, const Image& excess, const CodedPhoto& own) {
  // Coders place and smooth colour more freely than brightness.
  constexpr float kColourLooseness = 3;
  const Image slack = resample(planeOf(excess), {ours.planes[1].width, ours.planes[1].height});
  return std::ranges::any_of(std::array{1, 2}, [&](int plane) {
    const std::optional<JpegSteps>& steps = own.signal.steps[plane];
    const PhotoResidue residue(ours.planes[plane], theirs.planes[plane], planeOf(slack), steps);
    return hasOtherTone(residue, steps) || residue.worstBlock(kColourLooseness) > 1;
  });
}

// Whether the other's steps, once its picture is brought to own's size, are clearly the finer.
bool isCodedMoreCoarsely(const CodedPhoto& own, const CodedPhoto& other) {
  // Were the other a recode of own, with steps this much finer, the rounding share would show it.
  // Resizing there and back adds to that share.
  const double clearly_coarser = own.pixels() == other.pixels() ? 1.4 : 1.8;
  const std::optional<JpegSteps>& ours = own.signal.steps[0];
  const std::optional<JpegSteps>& theirs = other.signal.steps[0];
  if (!ours || !theirs) return true;
  const auto coarseSteps = [](const JpegSteps& steps) { return steps[1] + steps[8] + steps[9]; };
  const double scale = std::sqrt(static_cast<double>(other.pixels()) / static_cast<double>(own.pixels()));
  return scale * coarseSteps(*ours) >= clearly_coarser * coarseSteps(*theirs);
}

Descent descentOfJpeg(const PhotoResidue& residue) {
  constexpr float kLeastOwnRounding = 0.8F;
  constexpr float kMostOwnRounding = 1.5F;
  constexpr float kMostInheritedRounding = 0.7F;
  // Grain and filters do not follow the steps from one band to the next.
  std::vector<float> shares;
  for (const FrequencyBand band : {kCoarseBand, kMiddleBand}) {
    if (const std::optional<float> share = residue.roundingShare(band)) shares.push_back(*share);
  }
  if (shares.empty()) return Descent::kUnknown;
  const auto [least, most] = std::ranges::minmax(shares);
  if (most < kMostInheritedRounding) return Descent::kParent;
  return least > kLeastOwnRounding && most < kMostOwnRounding ? Descent::kChild : Descent::kUnknown;
}

// The steps of other coders are not known. They smooth detail away, and do so to save bytes.
Descent descentOfOtherCoding(const PhotoResidue& residue, Plane own, Plane other, double byte_share) {
  constexpr double kLeastLead = 0.3;
  // Less could be grain that was added to the other, or the noise of its own coder.
  constexpr float kLeastReach = 5;
  if (residue.reach(kCoarseBand) < kLeastReach) return Descent::kUnknown;
  Lineage lineage;
  lineage.add(own, other);
  const Advantage advantage = lineage.ofSecond();
  return advantage.lead > kLeastLead && isCodingLoss(advantage, byte_share) ? Descent::kChild
                                                                            : Descent::kUnknown;
}

}  // namespace

PhotoKinship kinshipOf(const CodedPhoto& own, const CodedPhoto& other) {
  if (std::min(own.frame.planes[0].width, own.frame.planes[0].height) < kLeastPhotoSide)
    return {"a picture too small to compare"};
  const Drawing ours = layPhoto(own.frame, own.frame);
  const Drawing theirs = layPhoto(other.frame, own.frame);
  const Image excess = gamutExcess(theirs);
  const PhotoResidue residue(ours.planes[0], theirs.planes[0], planeOf(excess), own.signal.steps[0]);
  PhotoKinship kinship{differenceInBrightness(residue, own, own.pixels() != other.pixels())};
  if (kinship.difference.empty() && hasOtherColours(ours, theirs, excess, own))
    kinship.difference = "other colours";
  if (own.signal.lossless || !isCodedMoreCoarsely(own, other)) return kinship;
  const double byte_share = static_cast<double>(own.signal.bytes) / static_cast<double>(other.signal.bytes);
  kinship.descent = own.signal.steps[0]
                        ? descentOfJpeg(residue)
                        : descentOfOtherCoding(residue, ours.planes[0], theirs.planes[0], byte_share);
  // Enlarging and reducing again takes from the middle band, which a true reduction shares with its parent.
  constexpr float kMostChildGain = 1.055F;
  if (kinship.descent == Descent::kChild && residue.gain(kMiddleBand) > kMostChildGain)
    kinship.descent = Descent::kUnknown;
  return kinship;
}

}  // namespace micc
