#include "libmicc/video/live_frames.h"

#include <algorithm>

#include "libmicc/video/groups.h"
#include "libmicc/video/keyframe_decoder.h"
#include "libmicc/video/sampler.h"

namespace micc {
namespace {

class LiveDecoder {
 public:
  LiveDecoder(const KeyframeOptions& options, const Thinning& thinning, const Heartbeat& heartbeat)
      : area_(options.area), thinning_(thinning), heartbeat_(heartbeat), sampler_(options.interval) {}

  LiveFrames decode(Run run) {
    if (!decoder_) decoder_.emplace(run.track, area_, 1, heartbeat_);
    LiveFrames decoded = inOrder(decoder_->decode(plan(run.frames, run.end)));
    end_ = decoded.end = run.end;
    return decoded;
  }

  // What the decoder still holds. The next run may be of another track.
  LiveFrames finishTrack() {
    LiveFrames decoded = inOrder(decoder_ ? decoder_->drain() : Decoded());
    decoder_.reset();
    started_ = false;
    top_sublayer_ = 0;
    return decoded;
  }

  bool hasDecoded() const { return last_time_.has_value(); }

 private:
  std::vector<DecodeStep> plan(std::vector<CodedFrame>& frames, double end) {
    // A stream that is joined in the middle has no picture until its first entry or refresh.
    const auto starts = [](const CodedFrame& frame) { return frame.entry || frame.refresh; };
    if (!started_) {
      frames.erase(frames.begin(), std::ranges::find_if(frames, starts));
      if (frames.empty()) return {};
      hideLeadingFrames(frames);
      started_ = true;
    }
    for (CodedFrame& frame : frames) {
      top_sublayer_ = std::max(top_sublayer_, frame.sublayer);
      frame.droppable &= frame.sublayer == top_sublayer_;
      if (starts(frame)) doubtful_ = false;
      if (frame.broken || (frame.packet->flags & AV_PKT_FLAG_CORRUPT)) doubtful_ = true;
    }
    std::vector<Thinning::Use> uses(frames.size(), Thinning::Use::kNone);
    for (const size_t position : sampler_.choose(candidatesOf(frames), end, false))
      uses[position] = thinning_.use(frames[position].time);
    std::vector<DecodeStep> steps;
    for (size_t number = 0; number < frames.size(); ++number) {
      CodedFrame& frame = frames[number];
      const bool wanted = uses[number] != Thinning::Use::kNone;
      if ((frame.droppable || frame.broken) && !wanted) continue;
      steps.push_back({.packet = std::move(frame.packet),
                       .time = frame.hidden ? std::nullopt : std::optional(frame.time),
                       .wanted = wanted,
                       .starts_run = frame.entry,
                       .reduced_area = uses[number] == Thinning::Use::kReduced ? thinning_.reduced_area : 0});
      if (frame.entry) last_entry_ = frame.time;
    }
    return steps;
  }

  LiveFrames inOrder(Decoded decoded) {
    doubtful_ |= decoded.first_damage >= last_entry_;
    LiveFrames frames{{}, end_, doubtful_, decoded.first_damage};
    for (Keyframe& frame : decoded.frames) {
      if (frame.time <= last_time_) continue;
      last_time_ = frame.time;
      frames.frames.push_back(std::move(frame));
    }
    return frames;
  }

  int area_;
  const Thinning& thinning_;
  const Heartbeat& heartbeat_;
  Sampler sampler_;
  std::optional<KeyframeDecoder> decoder_;
  bool started_ = false;
  bool doubtful_ = false;
  int top_sublayer_ = 0;
  double last_entry_ = 0;
  double end_ = 0;
  std::optional<double> last_time_;
};

}  // namespace

void readLiveFrames(std::shared_ptr<ByteSource> source, const KeyframeOptions& options,
                    const Thinning& thinning, const Heartbeat& heartbeat,
                    const std::function<void(LiveFrames)>& take) {
  const std::string name = source->name();
  Playback playback(std::move(source), heartbeat, Wanted::kPicture);
  LiveDecoder decoder(options, thinning, heartbeat);
  while (std::optional<Step> step = playback.step()) {
    if (const std::optional<FileError>& fault = playback.programme().fault()) throw FileError(*fault);
    for (Run& run : step->runs) take(decoder.decode(std::move(run)));
    if (step->last) take(decoder.finishTrack());
  }
  if (!decoder.hasDecoded()) throw noPictureDecoded(name);
}

}  // namespace micc
