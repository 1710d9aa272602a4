#include "libmicc/video/clock.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>
#include <vector>

namespace micc {
namespace {

// In a format that can be joined, a longer step forward is a join and not a pause. FFmpeg draws the same
// line.
constexpr double kLongestPauseSeconds = 10;
// Muxers' rounding and guessed frame durations never go back this far.
constexpr double kLongestJitterSeconds = 0.5;
// What is passed over is reckoned from its bytes, which last this much longer in a quiet scene.
constexpr double kMostRateChange = 20;

// Indices of `frames` in the order of showing.
std::vector<size_t> showingOrder(std::span<const CodedFrame> frames) {
  std::vector<size_t> order(frames.size());
  std::iota(order.begin(), order.end(), 0);
  if (std::ranges::none_of(frames, &CodedFrame::bidirectional)) return order;
  if (frames[0].order) {
    std::ranges::stable_sort(order, {}, [&](size_t i) { return frames[i].order; });
    return order;
  }
  for (size_t i = 1; i < frames.size(); ++i) {
    if (frames[i].bidirectional) std::swap(order[i - 1], order[i]);
  }
  return order;
}

bool isShown(const CodedFrame& frame) { return !frame.hidden && !frame.broken; }

}  // namespace

std::optional<double> Clock::seconds(int64_t timestamp) const {
  if (clock_.absent || timestamp == AV_NOPTS_VALUE) return std::nullopt;
  return timestamp * clock_.tick;
}

void Clock::stamp(CodedFrame& frame) {
  const std::optional<double> shown = seconds(frame.packet->pts);
  const std::optional<double> decoded = seconds(frame.packet->dts);
  const std::optional<double> either = decoded ? decoded : shown;
  if (either && !met_timestamp_ && stamped_any_) parts_[0].offset = offset_ = next_decode_time_ - *either;
  if (met_timestamp_ && isShown(frame)) closeJump(frame, shown, decoded);
  met_timestamp_ |= either.has_value();
  stamped_any_ = true;

  frame.duration = frame.packet->duration > 0 ? frame.packet->duration * clock_.tick : clock_.frame_duration;
  frame.decode_time = either ? *either + offset_ : next_decode_time_;
  if (either || !frame.hidden) next_decode_time_ = frame.decode_time + frame.duration;
  position_ = std::max(position_, frame.packet->pos);
  frame.after_join = offset_ != parts_.back().offset;
  if (frame.after_join) parts_.push_back({position_, offset_});
  Part& part = parts_.back();
  part.start = std::min(part.start, frame.decode_time);
  part.end = std::max(part.end, next_decode_time_);
  last_stated_ = shown.has_value();
  all_stated_ &= last_stated_;
  if (!shown) return;
  frame.stated_time = *shown + offset_;
  if (isShown(frame)) latest_stated_ = std::max(latest_stated_, frame.stated_time);
}

void Clock::closeJump(const CodedFrame& frame, std::optional<double> shown, std::optional<double> decoded) {
  const double step = decoded ? *decoded + offset_ - next_decode_time_ : 0;
  const double passed_over = decoded ? std::exchange(passed_over_, 0) : 0;
  const bool joined = clock_.may_jump && (step < -kLongestJitterSeconds ||
                                          step > kLongestPauseSeconds + kMostRateChange * passed_over);
  if (shown && latest_stated_) {
    // In any format, an entry is shown after all that was decoded before it.
    const bool went_back = frame.entry && *shown + offset_ < *latest_stated_;
    const double stated_end = *latest_stated_ + clock_.frame_duration;
    const double end = last_stated_ ? stated_end : std::max(stated_end, next_decode_time_ + delay_);
    if (joined || went_back) offset_ = end + passed_over - *shown;
  } else if (joined) {
    offset_ += passed_over - step;
  }
}

// Frames take the decoding times in the order of showing. That also mends files whose muxer knew nothing of
// B frames and stated the decoding times as the times of showing.
void Clock::inferTimes(std::span<CodedFrame> frames) {
  const bool all_stated =
      std::ranges::all_of(frames, [](const CodedFrame& each) { return each.stated_time.has_value(); });
  for (CodedFrame& frame : frames) frame.time = frame.stated_time.value_or(frame.decode_time);
  if (all_stated)
    delay_ = std::ranges::min_element(frames, {}, &CodedFrame::time)->time - frames[0].decode_time;
  if (all_stated && !std::ranges::is_sorted(frames, {}, &CodedFrame::time)) return;

  std::vector<double> slots;
  slots.reserve(frames.size());
  for (const CodedFrame& frame : frames) slots.push_back(all_stated ? frame.time : frame.decode_time);
  const std::vector<size_t> order = showingOrder(frames);
  if (all_stated) {
    for (size_t i = 0; i < order.size(); ++i) frames[order[i]].time = slots[i];
    return;
  }
  // Backwards, so that the frames before the first stated time follow that one too.
  for (size_t i = order.size(); i-- > 0;) {
    if (const std::optional<double> stated = frames[order[i]].stated_time) delay_ = *stated - slots[i];
  }
  for (size_t i = 0; i < order.size(); ++i) {
    CodedFrame& frame = frames[order[i]];
    if (frame.stated_time) delay_ = *frame.stated_time - slots[i];
    frame.time = slots[i] + delay_;
  }
}

// Playback starts with the first picture, or with the sound if that comes before.
void Clock::chooseOrigin(std::span<const CodedFrame> frames, std::optional<double> sound_start) {
  for (const CodedFrame& frame : frames) {
    if (!frame.hidden) origin_ = std::min(origin_.value_or(frame.time), frame.time);
  }
  if (!origin_ || !sound_start) return;
  const double lead = *origin_ - *sound_start;
  if (lead > 0 && (!clock_.may_jump || lead <= kLongestPauseSeconds)) origin_ = sound_start;
}

void Clock::place(std::span<CodedFrame> frames, std::optional<double> sound_start) {
  inferTimes(frames);
  if (!origin_) chooseOrigin(frames, sound_start);
  for (CodedFrame& frame : frames) {
    frame.time -= origin_.value_or(0);
    frame.hidden |= frame.time < 0;
    frame.time += start_;
    if (!isShown(frame)) continue;
    first_time_ = frames_++ == 0 ? frame.time : std::min(first_time_, frame.time);
    if (frame.time < last_time_) continue;
    last_time_ = frame.time;
    last_duration_ = frame.duration;
  }
}

std::optional<int64_t> Clock::timestampAt(double time) const {
  if (!origin_ || !all_stated_ || offset_ != 0 || clock_.may_jump) return std::nullopt;
  return std::llround((time - start_ + *origin_) / clock_.tick);
}

bool Clock::Part::holds(double timestamp) const {
  return timestamp + offset >= start - kLongestPauseSeconds &&
         timestamp + offset <= end + kLongestPauseSeconds;
}

// A track takes the offset of the picture at its place in the file. But muxers put sound up to a second from
// its picture, so near a join the track's own timestamps tell which side it is on.
void Clock::follow(Follower& track, double timestamp, bool sound) const {
  const auto after = std::ranges::upper_bound(parts_, track.position, {}, &Part::position);
  const int here = static_cast<int>(after - parts_.begin()) - 1;
  const Part& part = parts_[here];
  const auto take = [&](int number) {
    track.part = number;
    track.offset = parts_[number].offset;
  };
  const bool next_holds = after != parts_.end() && after->holds(timestamp);
  const double step = timestamp + track.offset - track.next.value_or(0);
  if (track.part < here) {
    const bool trails = track.next && std::abs(step) <= kLongestJitterSeconds &&
                        std::abs(step) <= std::abs(timestamp + part.offset - *track.next) &&
                        timestamp + track.offset < part.start + kLongestJitterSeconds;
    if (!trails) take(next_holds && !part.holds(timestamp) ? here + 1 : here);
    return;
  }
  const bool back = step < -kLongestJitterSeconds;
  if (!back && (step <= kLongestPauseSeconds || part.holds(timestamp))) return;
  if (next_holds && track.part == here) {
    take(here + 1);
  } else if (sound && (back || clock_.may_jump)) {
    track.offset -= step;  // It jumps alone.
  }
}

std::optional<double> Clock::timeOf(const AVPacket& packet, const AVStream& stream) {
  Follower& track = followers_[stream.index];
  const double tick = av_q2d(stream.time_base);
  track.position = std::max(track.position, packet.pos);
  const int64_t decoded = packet.dts != AV_NOPTS_VALUE ? packet.dts : packet.pts;
  const int64_t shown = packet.pts != AV_NOPTS_VALUE ? packet.pts : packet.dts;
  std::optional<double> time = track.next;
  if (decoded == AV_NOPTS_VALUE) {
    if (track.next) *track.next += packet.duration * tick;
  } else {
    // What an edit list hides may lie anywhere.
    if (!(packet.flags & AV_PKT_FLAG_DISCARD)) {
      follow(track, decoded * tick, stream.codecpar->codec_type == AVMEDIA_TYPE_AUDIO);
      track.next = decoded * tick + track.offset + packet.duration * tick;
    }
    time = shown * tick + track.offset;
  }
  if (!time) return std::nullopt;
  return *time - origin_.value_or(0) + start_;
}

}  // namespace micc
