#include "libmicc/video/timestamp_mender.h"

#include <cmath>
#include <utility>

namespace micc {

bool TimestampMender::follows(const AVPacket& packet) const {
  // No codec reorders further than this. A few lost frames make no longer a step.
  constexpr double kMostFramesApart = 20;
  if (!last_ || packet.dts == AV_NOPTS_VALUE || packet.pts == AV_NOPTS_VALUE) return true;
  const double most = kMostFramesApart * clock_.frame_duration / clock_.tick;
  const auto isShort = [&](int64_t from, int64_t to) { return to >= from && 1.0 * to - from <= most; };
  return isShort(last_->decoded, packet.dts) && isShort(packet.dts, packet.pts);
}

void TimestampMender::pass(CodedFrame frame, std::vector<CodedFrame>& passed) {
  const AVPacket& packet = *frame.packet;
  if (packet.dts != AV_NOPTS_VALUE && packet.pts != AV_NOPTS_VALUE) last_ = {packet.pts, packet.dts};
  passed.push_back(std::move(frame));
}

std::vector<CodedFrame> TimestampMender::mend(std::vector<CodedFrame> frames, bool at_end) {
  std::vector<CodedFrame> passed;
  for (CodedFrame& frame : frames) {
    if (odd_ && last_ && follows(*frame.packet)) {
      const int64_t step = std::llround(clock_.frame_duration / clock_.tick);
      // The next frame must still follow it.
      odd_->packet->dts = last_->decoded;
      odd_->packet->pts = last_->shown + step;
    }
    if (odd_) pass(*std::exchange(odd_, std::nullopt), passed);
    if (follows(*frame.packet)) {
      pass(std::move(frame), passed);
    } else {
      odd_ = std::move(frame);
    }
  }
  if (at_end && odd_) pass(*std::exchange(odd_, std::nullopt), passed);
  return passed;
}

}  // namespace micc
