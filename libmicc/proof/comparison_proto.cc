// Apart from proof.cc, so that a tool which only reads stored proofs does not load FFmpeg.
#include "libmicc/proof/proof.h"
#include "proto/proof.pb.h"

namespace micc {

proto::Comparison toProto(const Comparison& comparison) {
  proto::Comparison message;
  message.set_frames(static_cast<int>(comparison.frames));
  message.set_picture_lead(comparison.picture.lead);
  message.set_picture_gain(comparison.picture.gain);
  message.set_lesser_picture(comparison.picture.lesser);
  message.set_lead(comparison.lead);
  message.set_offset(comparison.offset);
  message.mutable_own()->Assign(comparison.own.begin(), comparison.own.end());
  message.mutable_kept()->Assign(comparison.kept.begin(), comparison.kept.end());
  message.set_unlike_sound(comparison.unlike_sound);
  return message;
}

Comparison fromProto(const proto::Comparison& message) {
  return {static_cast<FrameMatch>(message.frames()),
          {message.picture_lead(), message.picture_gain(), message.lesser_picture()},
          message.lead(),
          message.offset(),
          {message.own().begin(), message.own().end()},
          {message.kept().begin(), message.kept().end()},
          message.unlike_sound()};
}

}  // namespace micc
