#include "libmicc/dups/loss.h"

namespace micc {

std::string describeLoss(const Loss& loss) {
  switch (loss.kind) {
    case LossKind::kNothing:
      return "nothing";
    case LossKind::kOtherFootage:
      return "other footage";
    case LossKind::kPicture:
      return "its picture differs at " + clockTime(loss.time);
    case LossKind::kColour:
      return "its colours differ at " + clockTime(loss.time);
    case LossKind::kDetail:
      return "its picture is sharper";
    case LossKind::kSound:
      return "its sound differs at " + clockTime(loss.time);
    case LossKind::kChannels:
      return "its sound has more channels";
    case LossKind::kSubtitles:
      return "it has subtitles of its own";
    case LossKind::kOtherTracks:
      return "it has tracks or chapters of its own";
    case LossKind::kHdr:
      return "it has HDR or a wider gamut";
    case LossKind::kDepth:
      return "it has a greater bit depth";
    case LossKind::kChroma:
      return "its colour has a higher resolution";
    case LossKind::kTransparency:
      return "it has transparency";
    case LossKind::kTags:
      return "it has tags of its own";
    case LossKind::kUnreadable:
    case LossKind::kInterrupted:
      break;
  }
  return "could not be checked";
}

}  // namespace micc
