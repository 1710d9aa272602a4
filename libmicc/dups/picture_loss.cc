#include <algorithm>
#include <cmath>
#include <deque>

#include "libmicc/dups/close_check.h"
#include "libmicc/dups/frame_difference.h"
#include "libmicc/dups/keep_choice.h"
#include "libmicc/dups/lasting_difference.h"

namespace micc {
namespace {

// Frames are compared at this size, or at the smaller file's. A caption that can be read on a large
// picture still shows.
constexpr int kCheckedArea = 640 * 360;
// The kept frame that is most like a frame is sought at this size.
constexpr int kSketchArea = 80 * 45;
// Where little moves, noise can make many wrong frames seem nearer than the right one.
constexpr size_t kFramesTried = 24;
// Bounds the memory and time that a high frame rate can take.
constexpr size_t kMostFramesHeld = 750;
// Coders differ by a frame or two on where a video ends.
constexpr double kEndSeconds = 0.09;

struct SketchedFrame {
  ColourFrame frame;
  Image sketch;

  explicit SketchedFrame(ColourFrame colour)
      : frame(std::move(colour)), sketch(shrink(frame.planes[0], kSketchArea)) {}
};

// By squares, so that one small thing in the wrong place outweighs noise everywhere.
int sketchDistance(const Image& first, const Image& second) {
  const uint8_t* a = first.pixels.data();
  const uint8_t* b = second.pixels.data();
  const size_t count = first.pixels.size();
  int sum = 0;
#pragma omp simd reduction(+ : sum)
  for (size_t i = 0; i < count; ++i) sum += (a[i] - b[i]) * (a[i] - b[i]);
  return sum;
}

struct CheckLayout {
  Size own;  // to decode at
  Size kept;
  bool as_found;  // the search laid the pictures over each other in the same way
};

// Where shapes differ, the kept picture is either squeezed to its own, or set in its middle.
CheckLayout layoutFor(const CheckedPair& pair) {
  // Less comes from rounding the sides to even numbers.
  constexpr double kLeastReshaping = 0.02;
  const auto shape = [](Size size) { return static_cast<double>(size.width) / size.height; };
  const auto misfit = [&](std::pair<double, double> sides) {
    return std::hypot(sides.first - pair.stretch.other_width, sides.second - pair.stretch.other_height);
  };
  double wider = shape(pair.kept_size) / shape(pair.own_size);
  if (std::abs(wider - 1) < kLeastReshaping) wider = 1;
  const std::array<std::pair<double, double>, 3> choices = {{{1, 1}, {wider, 1}, {1, 1 / wider}}};
  const auto [across, down] = std::ranges::min(choices, {}, misfit);
  const double kept_area = static_cast<double>(pair.kept_size.width) * pair.kept_size.height;
  const Size own = evenSizeWithin(
      pair.own_size, static_cast<int>(std::clamp<double>(kept_area / (across * down), 4, kCheckedArea)));
  const auto side = [](double length) { return std::max(2, 2 * static_cast<int>(std::lround(length / 2))); };
  const bool as_found = misfit({across, down}) < kLeastReshaping && editNames(pair.stretch.edits) == "none" &&
                        !changesSpeed(pair.stretch);
  return {own, {side(own.width * across), side(own.height * down)}, as_found};
}

// Cut down, or padded with black.
ColourFrame centred(ColourFrame frame, Size size) {
  if (Size{frame.planes[0].width, frame.planes[0].height} == size) return frame;
  // As FFmpeg's filters do, by an even number of pixels.
  const int left = (frame.planes[0].width - size.width) / 4 * 2;
  const int top = (frame.planes[0].height - size.height) / 4 * 2;
  for (int number = 0; number < 3; ++number) {
    const int step = number == 0 ? 1 : 2;
    const Image& from = frame.planes[number];
    Image to(size.width / step, size.height / step);
    std::ranges::fill(to.pixels, number == 0 ? 0 : 128);
    for (int y = 0; y < std::min(from.height, to.height); ++y) {
      std::copy_n(from.row(y + std::max(top, 0) / step) + std::max(left, 0) / step,
                  std::min(from.width, to.width),
                  to.row(y - std::min(top, 0) / step) - std::min(left, 0) / step);
    }
    frame.planes[number] = std::move(to);
  }
  return frame;
}

// The kept file's frames around a time that only moves forward.
class KeptFrames {
 public:
  KeptFrames(const CheckedPair& pair, Size decoded, Size wanted)
      : reader_(pair.kept, {.size = decoded, .threads = pair.threads, .heartbeat = pair.kept_heartbeat}),
        size_(wanted) {
    // A slide may have come up long before.
    constexpr double kLeadSeconds = 5;
    reader_.skipTo(pair.stretch.offset() - kLeadSeconds);
  }

  // The most alike first.
  std::vector<const SketchedFrame*> nearest(const Image& sketch, double time) {
    moveTo(time);
    std::vector<std::pair<int, size_t>> ranking;
    for (size_t i = 0; i < held_.size(); ++i)
      ranking.emplace_back(sketchDistance(sketch, held_[i].sketch), i);
    std::ranges::sort(ranking);
    std::vector<const SketchedFrame*> frames;
    for (size_t i = 0; i < std::min(kFramesTried, ranking.size()); ++i)
      frames.push_back(&held_[ranking[i].second]);
    return frames;
  }

  const ColourReader& reader() const { return reader_; }
  bool isLast(const SketchedFrame* frame) const { return ended_ && frame == &held_.back(); }

 private:
  void moveTo(double time) {
    while (true) {
      while (held_.size() > 1 && held_[1].frame.time < time - kOffsetSlack) held_.pop_front();
      if (ended_ || held_.size() == kMostFramesHeld) return;
      if (!held_.empty() && held_.back().frame.time > time + kOffsetSlack) return;
      std::optional<ColourFrame> frame = reader_.next();
      ended_ = !frame;
      if (frame) held_.emplace_back(centred(std::move(*frame), size_));
    }
  }

  ColourReader reader_;
  Size size_;
  std::deque<SketchedFrame> held_;
  bool ended_ = false;
};

// Tells two moments of one view from an edited copy: the background is the same, but what moves is not.
class MovementTally {
 public:
  void add(double time, const Image& own, const Image& kept) {
    constexpr double kStepSeconds = 0.4;
    // Smaller changes are noise.
    constexpr int kLeastChange = 12;
    if (!own_.pixels.empty() && time < time_ + kStepSeconds) return;
    for (size_t i = 0; i < own_.pixels.size(); ++i) {
      ++pixels_;
      alike_ += std::abs(own.pixels[i] - kept.pixels[i]) < kLeastChange / 3;
      const int change = own.pixels[i] - own_.pixels[i];
      if (std::abs(change) < kLeastChange) continue;
      ++moved_;
      followed_ += 2 * std::abs(kept.pixels[i] - kept_.pixels[i] - change) < std::abs(change);
    }
    std::tie(time_, own_, kept_) = std::tie(time, own, kept);
  }

  bool isSameFootage() const { return followedShare() > kSameFollowed; }
  bool isOtherFootage() const {
    return moved_ >= kEnoughMoved && followedShare() < kOtherFollowed && alike_ > kAlikeShare * pixels_;
  }

 private:
  static constexpr int64_t kEnoughMoved = 300;
  // Shares of what moves that moves alike. Chance gives up to a quarter.
  static constexpr double kSameFollowed = 0.5;
  static constexpr double kOtherFollowed = 0.3;
  // A copy with other contrast does not move alike either, but then hardly a pixel is the same.
  static constexpr double kAlikeShare = 0.2;

  double followedShare() const { return moved_ < kEnoughMoved ? 0 : 1.0 * followed_ / moved_; }

  double time_ = 0;
  Image own_;
  Image kept_;
  int64_t pixels_ = 0;
  int64_t alike_ = 0;
  int64_t moved_ = 0;
  int64_t followed_ = 0;
};

class PictureCheck {
 public:
  PictureCheck(const CheckedPair& pair, const CheckLayout& layout)
      : pair_(pair),
        own_(pair.own, {.size = layout.own, .threads = pair.threads, .heartbeat = pair.own_heartbeat}),
        kept_(pair, layout.kept, layout.own),
        as_found_(layout.as_found),
        lasting_(layout.own) {}

  Loss run() {
    // How long to look for signs of other footage, once something is known to be lost.
    constexpr double kLookOnSeconds = 20;
    Loss loss;
    while (std::optional<ColourFrame> next = own_.next()) {
      const SketchedFrame own(std::move(*next));
      const double time = own.frame.time;
      const std::vector<const SketchedFrame*> nearest =
          kept_.nearest(own.sketch, time + pair_.stretch.offset());
      if (nearest.empty()) return {LossKind::kUnreadable};
      if (time >= pair_.stretch.own.start && time <= pair_.stretch.own.end) {
        movement_.add(time, own.sketch, nearest[0]->sketch);
        kept_movement_.add(time, nearest[0]->sketch, own.sketch);
      }
      if (!loss) loss = {judge(own.frame, nearest), time};
      if (loss && (!as_found_ || movement_.isSameFootage() || time > loss.time + kLookOnSeconds)) break;
    }
    // If only one of them has movement of its own, that may be a caption.
    if (loss && as_found_ && movement_.isOtherFootage() && kept_movement_.isOtherFootage())
      return {LossKind::kOtherFootage};
    if (loss) return loss;
    if (!last_found_) return {LossKind::kUnreadable};
    if (lasting_.endShowsMark()) return {LossKind::kPicture, *last_found_};
    if (own_.metCaptions() && !kept_.reader().metCaptions()) return {LossKind::kSubtitles};
    if (const Loss poorer{own_.traits().lossBeside(kept_.reader().traits())}) return poorer;
    const auto pixels = [](Size size) { return 1.0 * size.width * size.height; };
    const bool reduced = hasClearlyMorePixels(pixels(pair_.kept_size), pixels(pair_.own_size));
    return {lasting_.ownIsSharper(reduced) ? LossKind::kDetail : LossKind::kNothing};
  }

 private:
  LossKind judge(const ColourFrame& own, const std::vector<const SketchedFrame*>& nearest) {
    if (isBlackFrame(own)) return LossKind::kNothing;
    for (const SketchedFrame* kept : nearest) {
      if (frameDifference(own, kept->frame) != LossKind::kNothing) continue;
      last_found_ = own.time;
      return lasting_.addShowsMark(own, kept->frame) ? LossKind::kPicture : LossKind::kNothing;
    }
    const bool just_past_the_end =
        kept_.isLast(nearest[0]) && last_found_ && own.time <= *last_found_ + kEndSeconds;
    return just_past_the_end ? LossKind::kNothing : frameDifference(own, nearest[0]->frame);
  }

  const CheckedPair& pair_;
  ColourReader own_;
  KeptFrames kept_;
  bool as_found_;
  MovementTally movement_;
  MovementTally kept_movement_;
  LastingDifference lasting_;
  std::optional<double> last_found_;
};

}  // namespace

Loss pictureLoss(const CheckedPair& pair) { return PictureCheck(pair, layoutFor(pair)).run(); }

}  // namespace micc
