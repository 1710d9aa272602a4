#include "libmicc/video/frame_reader.h"

#include <algorithm>
#include <cmath>
#include <deque>
#include <set>
#include <utility>

#include "libmicc/video/decoder.h"
#include "libmicc/video/frame_maker.h"
#include "libmicc/video/playback.h"

namespace micc {
namespace {

// A jump by the index reads the header again, which costs about as much as reading on for this long.
constexpr double kShortestJumpSeconds = 20;
// No decoder reorders further than this, so a frame that so many later ones have overtaken is not coming.
constexpr int kMostOvertakingFrames = 16;

}  // namespace

class FrameReader::State {
 public:
  State(const std::string& path, const FrameOptions& options)
      : path_(path), options_(options), playback_(openSource(path), options.heartbeat, Wanted::kPicture) {
    if (!readRun()) throw noPictureDecoded(path_);
    useTrack(runs_.front().track);
  }

  const std::string& path() const { return path_; }
  bool isLossless() const { return lossless_; }
  bool hasFurtherPictures() const { return playback_.hasFurtherPictures(); }

  void skipTo(double time) {
    if (!(time > start_)) return;
    start_ = std::min(time, kMaxHours * 3600.0);
    std::erase_if(frames_, [&](const Frame& frame) { return frame.time < start_; });
    if (start_ > read_until_ + kShortestJumpSeconds && playback_.seek(start_)) dropRuns(runs_.size());
  }

  std::optional<Frame> next() {
    while (frames_.empty() && !ended_) advance();
    if (frames_.empty()) {
      if (!decoded_any_ && start_ == 0) throw noPictureDecoded(path_);
      return std::nullopt;
    }
    Frame frame = std::move(frames_.front());
    frames_.pop_front();
    shown_ = frame.shown;
    return frame;
  }

  VideoFacts facts() const {
    VideoFacts facts = playback_.facts();
    facts.width = shown_.width;
    facts.height = shown_.height;
    if (facts.damage.empty() && first_damage_)
      facts.damage = facts.still ? "damaged" : damageAt(*first_damage_);
    return facts;
  }

 private:
  bool readRun() {
    while (std::optional<Run> run = playback_.nextRun()) {
      if (run->undecodable > 0 && decoder_) noteDamage(run->frames[0].time);
      run->frames.erase(run->frames.begin(), run->frames.begin() + run->undecodable);
      if (run->frames.empty()) continue;
      read_until_ = run->end;
      runs_.push_back(std::move(*run));
      return true;
    }
    return false;
  }

  // The decoder goes on at the entry after them.
  void dropRuns(size_t count) {
    drain();
    runs_.erase(runs_.begin(), runs_.begin() + count);
    position_ = 0;
  }

  // While it skips, it holds a second run, to see whether the first is needed.
  bool haveRun() {
    if (!runs_.empty() && position_ == runs_.front().frames.size()) {
      runs_.pop_front();
      position_ = 0;
    }
    if (runs_.empty() && !readRun()) return false;
    while (runs_.front().last < start_ && (runs_.size() > 1 || readRun())) {
      const CodedFrame& next = runs_[1].frames[0];
      if (runs_[1].track == runs_[0].track && !(next.entry && roundedTime(next.time) <= start_)) break;
      dropRuns(1);
    }
    return true;
  }

  void advance() {
    if (options_.heartbeat) options_.heartbeat();
    if (!haveRun()) {
      drain();
      ended_ = true;
      return;
    }
    Run& run = runs_.front();
    if (run.track != track_) useTrack(run.track);
    if (position_ == 0) beginRun(run.frames);
    send(run.frames[position_++]);
  }

  void useTrack(const std::shared_ptr<const Track>& track) {
    if (decoder_) drain();
    track_ = track;
    decoder_ = std::make_unique<Decoder>(*track, DecoderOptions{.threads = options_.threads});
    maker_ = std::make_unique<FrameMaker>(track);
    lossless_ = isLosslessCoding(*track, decoder_->codec(), nullptr);
  }

  void beginRun(std::vector<CodedFrame>& frames) {
    if (frames[0].entry && frames[0].after_join) drain();
    top_sublayer_ = std::ranges::max_element(frames, {}, &CodedFrame::sublayer)->sublayer;
    if (decoding_) return;
    // A decoder that starts without the frames that others refer to complains through no fault of the file.
    const auto leads = [&](const CodedFrame& frame) { return frame.time < frames[0].time; };
    settling_ = !frames[0].entry || std::ranges::any_of(frames, leads);
    for (const CodedFrame& frame : frames) {
      if (frames[0].entry && leads(frame) && !frame.hidden) noteDamage(frame.time);
    }
    hideLeadingFrames(frames);
  }

  void send(CodedFrame& frame) {
    const PacketPtr packet = std::move(frame.packet);
    const double time = roundedTime(frame.time);
    const bool wanted = !frame.hidden && time >= start_;
    maker_->note(*packet);
    if (!wanted && frame.droppable && frame.sublayer == top_sublayer_) return;
    if (frame.broken) return noteDamage(time);
    decoding_ = true;
    if (wanted && !frame.repeat && !frame.unshown) awaited_.insert(time);
    const std::optional<double> shown = frame.hidden ? std::nullopt : std::optional(time);
    const bool accepted = decoder_->decode(*packet, shown, take_);
    if (!settling_ && (!accepted || decoder_->log().spoiled.exchange(false)))
      noteDamage(std::max(time, start_));
  }

  void take(AVFrame& decoded) {
    const std::optional<double> time = timeOf(decoded);
    if (!time) return;
    if (std::exchange(settling_, false)) {
      decoder_->log().spoiled = false;
      if (!decoded_any_) awaited_.erase(awaited_.begin(), awaited_.lower_bound(*time));
    }
    decoded_any_ = true;
    awaited_.erase(*time);
    const bool overtaken = !awaited_.empty() && *awaited_.begin() < *time;
    overtaking_ = overtaken ? overtaking_ + 1 : 0;
    if (overtaking_ > kMostOvertakingFrames) giveUpBefore(*time);
    if (*time < start_) return;
    if (decoded.decode_error_flags || (decoded.flags & AV_FRAME_FLAG_CORRUPT)) noteDamage(*time);
    lossless_ = isLosslessCoding(*track_, decoder_->codec(), &decoded);
    frames_.push_back(maker_->make(decoded, *time));
  }

  void drain() {
    if (!std::exchange(decoding_, false)) return;
    const double last = awaited_.empty() ? read_until_ : *awaited_.begin();
    const bool whole = decoder_->drain(take_);
    if ((decoder_->log().spoiled.exchange(false) || !whole) && !settling_) noteDamage(last);
    giveUpBefore(INFINITY);
  }

  void giveUpBefore(double time) {
    const auto end = awaited_.lower_bound(time);
    for (auto missing = awaited_.begin(); missing != end; ++missing) noteDamage(*missing);
    awaited_.erase(awaited_.begin(), end);
  }

  // What is skipped, or comes before the first picture, does not count.
  void noteDamage(double time) {
    if (time >= start_ && (decoded_any_ || !settling_) && !first_damage_) first_damage_ = time;
  }

  std::string path_;
  FrameOptions options_;
  Playback playback_;
  std::deque<Run> runs_;
  size_t position_ = 0;  // within the first run
  int top_sublayer_ = 0;
  double read_until_ = 0;
  double start_ = 0;

  std::shared_ptr<const Track> track_;
  std::unique_ptr<Decoder> decoder_;
  std::unique_ptr<FrameMaker> maker_;
  Decoder::Take take_ = [this](AVFrame& frame) { take(frame); };
  bool decoding_ = false;  // since the decoder was opened or drained
  bool settling_ = false;  // it started without its references, and has shown nothing yet
  bool decoded_any_ = false;
  bool ended_ = false;
  std::set<double> awaited_;  // the times of frames that are in the decoder
  int overtaking_ = 0;
  std::optional<double> first_damage_;

  std::deque<Frame> frames_;
  Size shown_;
  bool lossless_ = false;
};

FrameReader::FrameReader(const std::string& path, const FrameOptions& options)
    : state_(withinMemory(path, [&] { return std::make_unique<State>(path, options); })) {}
FrameReader::~FrameReader() = default;

void FrameReader::skipTo(double time) {
  withinMemory(state_->path(), [&] { state_->skipTo(time); });
}

std::optional<Frame> FrameReader::next() {
  return withinMemory(state_->path(), [&] { return state_->next(); });
}

bool FrameReader::isLossless() const { return state_->isLossless(); }
bool FrameReader::hasFurtherPictures() const { return state_->hasFurtherPictures(); }
VideoFacts FrameReader::facts() const { return state_->facts(); }

}  // namespace micc
