#include "libmicc/proof/picture_check.h"

#include <algorithm>
#include <cmath>

namespace micc {
namespace {

// Coders differ by a frame or two on where a video starts and ends. Such frames must show nothing new, except
// that the very last may carry the movement on: a cut among reordered frames leaves one that is a few frames
// ahead.
constexpr double kMostOverrunSeconds = 0.15;
// How long to look for a better offset, once the frames are known to differ.
constexpr double kLookOnSeconds = 3 * kOffsetSlack;
// A frame halfway between two others is half as far from each. A repeated one is much nearer.
constexpr double kMostRepeatStep = 0.35;
// Less comes from rounding the sides.
constexpr double kClearlyMoreSamples = 1.1;

constexpr std::string_view kAnotherPicture = "another picture";
constexpr std::string_view kFaintDifference = "a faint difference";

// The quality is sampled at odd steps, so as to meet all kinds of coded frame, and less often as time goes
// on.
int64_t framesToNextSample(int samples) { return std::min(5 + 2 * samples, 41); }

double samplesOf(Plane plane) { return plane.data ? static_cast<double>(plane.width) * plane.height : 0; }

bool hasFinerColour(const Frame& own, const Frame& kept) {
  const auto share = [](const Frame& frame) {
    return samplesOf(frame.planes[1]) / samplesOf(frame.planes[0]);
  };
  // If the kept file is grey, any colour shows in the frames.
  return kept.planes[1].data && share(own) > kClearlyMoreSamples * share(kept) &&
         samplesOf(own.planes[1]) > kClearlyMoreSamples * samplesOf(kept.planes[1]);
}

}  // namespace

PictureCheck::PictureCheck(const PictureCopy& copy, KeptFrames& kept, int threads)
    : kept_(kept),
      bit_share_(copy.bit_share),
      frames_(copy, kept, -INFINITY, threads),
      done_(!frames_.isComparable()) {
  if (!done_) kept_.startTracing(frames_.grid());
}

void PictureCheck::step() {
  LaidFrame pair = frames_.next(!difference_);
  if (!difference_) judge(pair);
  if (count_++ == next_sample_) {
    frames_.measure(pair);
    next_sample_ += framesToNextSample(frames_.meter().frames());
  }
  tracer_.add(pair.drawn.planes[0], pair.kept_time);
  tracer_.compare(frames_.grid().sketches(), false);
  const double time = pair.own.time;
  previous_ = std::move(pair);
  if (!frames_.nextTime() || hasSeenEnough(time)) finish();
}

void PictureCheck::judge(const LaidFrame& pair) {
  const double time = pair.own.time;
  const Frame& kept = kept_.frame(pair.kept);
  const Drawing& drawn = frames_.grid().drawing(pair.kept);
  const FrameActivity& activity = frames_.grid().activity(pair.kept);
  const FrameDifference difference = frameDifference(pair.drawn, drawn);
  const bool outside = previous_ ? pair.overrun > (time - previous_->own.time) / 2 : pair.overrun > 0;
  const FrameVerdict verdict = noise_.judge(difference, activity, outside);
  if (pair.overrun > kMostOverrunSeconds) return differ("further frames", time);
  if (outside && previous_ && verdict > FrameVerdict::kCodingNoise) {
    equal_ = false;
    if (frames_.nextTime() || !noise_.continuesShot(pair.drawn, drawn)) differ("further frames", time);
    return;
  }
  if (verdict == FrameVerdict::kOtherPicture) return differ(kAnotherPicture, time);
  if (verdict == FrameVerdict::kOtherColours) return differ("other colours", time);
  if (previous_ && samplesOf(pair.own.planes[0]) != samplesOf(previous_->own.planes[0]))
    return differ("another picture size", time);
  mark_.add(time, pair.drawn, drawn, difference, activity, noise_.level());
  if (const std::optional<double> marked = mark_.found()) return differ(kFaintDifference, *marked);
  equal_ &= verdict == FrameVerdict::kEqual && pair.own.exact && kept.exact;
  noteTraits(pair.own, kept);
  // A cut between two frames doubles its first.
  if (count_ > 1 && !outside) noteRepeat(pair);
}

void PictureCheck::noteTraits(const Frame& own, const Frame& kept) {
  const auto note = [&](bool has, std::string_view what) {
    if (has) addPhrase(traits_, what);
  };
  note(own.traits.hdr & ~kept.traits.hdr, "HDR or a wider gamut");
  note(own.traits.bits > kept.traits.bits, "a greater bit depth");
  note(own.traits.transparent, "transparency");
  note(hasFinerColour(own, kept), "finer colour");
}

void PictureCheck::noteRepeat(const LaidFrame& pair) {
  const LaidFrame& before = previous_.value();
  extra_frames_ += 1 - (pair.kept - before.kept);
  if (pair.due != before.due) return;
  KeptFrames::Grid& grid = frames_.grid();
  const int64_t neighbour = pair.due + (kept_.has(pair.due + 1) ? 1 : -1);
  if (!kept_.has(neighbour)) return;
  const auto step = [](const Drawing& from, const Drawing& to) {
    constexpr int kRowStep = 7;
    return std::sqrt(meanSquareDistance(from.planes[0], to.planes[0], kRowStep));
  };
  own_steps_ += step(before.drawn, pair.drawn);
  kept_steps_ += step(grid.drawing(pair.due), grid.drawing(neighbour));
}

bool PictureCheck::hasMoreFrames() const {
  return extra_frames_ > 0 && own_steps_ > kMostRepeatStep * kept_steps_;
}

void PictureCheck::differ(std::string_view what, double time) {
  difference_ = {std::string(what), time};
  tracer_.startAfresh();
}

bool PictureCheck::hasSeenEnough(double time) const {
  return difference_ && time - difference_->time > kLookOnSeconds;
}

void PictureCheck::finish() {
  done_ = true;
  mark_.finish();
  if (const std::optional<double> marked = mark_.found(); marked && !difference_)
    difference_ = {std::string(kFaintDifference), *marked};
  tracer_.compare(frames_.grid().sketches(), true);
  kept_.stopTracing(frames_.grid());
  previous_.reset();
}

std::optional<double> PictureCheck::betterOffset() const {
  const std::optional<double> correction = tracer_.correction();
  return correction ? std::optional(frames_.offset() + *correction) : std::nullopt;
}

PictureFinding PictureCheck::finding() const {
  PictureFinding finding{.offset = frames_.offset()};
  if (!frames_.isComparable()) {
    finding.own = {"pictures that cannot be compared"};
    return finding;
  }
  finding.quality = frames_.meter().result(bit_share_);
  if (difference_) {
    // Detail that the kept file has lost is a difference too.
    const bool better = finding.quality.lead > 0 && difference_->what == kAnotherPicture;
    finding.own = {(better ? "a better picture that differs" : difference_->what) + " at " +
                   clockTime(difference_->time)};
    return finding;
  }
  finding.frames = equal_ ? FrameMatch::kEqual : FrameMatch::kFound;
  finding.own = traits_;
  if (hasMoreFrames()) finding.own.emplace_back("more frames a second");
  if (frames_.reader().hasFurtherPictures()) finding.own.emplace_back("further picture tracks");
  if (!frames_.reader().facts().damage.empty()) finding.own.emplace_back("damaged frames");
  if (!kept_.reader().facts().damage.empty())
    finding.own.emplace_back("frames that are damaged in the other");

  const bool lossless = frames_.reader().isLossless();
  if (equal_) {
    // Only unpacking gives a lossy file's very samples, so the lossy file came first.
    const bool source = !lossless && kept_.reader().isLossless() && extra_frames_ >= 0;
    finding.quality = {.lead = source};
    if (source) finding.own.emplace_back("the coding that the other was unpacked from");
    return finding;
  }
  if (lossless) finding.own.emplace_back("a lossless picture");
  return finding;
}

}  // namespace micc
