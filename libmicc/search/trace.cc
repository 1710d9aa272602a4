#include "libmicc/search/trace.h"

#include <algorithm>

namespace micc {
namespace {

// What a sample adds to a walk, which ends when it has fallen kGiveUp below its best.
constexpr double kSharedMotionWorth = 1;
constexpr double kStillWorth = 0.1;
constexpr double kBlankWorth = 0.001;
constexpr double kBlurCost = 0.4;
constexpr double kConflictCost = 1;
constexpr double kDifferenceCost = 2;  // one odd frame is a flash, and two are other footage
constexpr double kGiveUp = 4;

// Blocks that must change for a step to say anything, and to say it in full.
constexpr double kLeastMotion = 1;
constexpr double kClearMotion = 3;
constexpr double kLeastAgreement = 0.15;
// In a blend or a shaky copy, much else changes too. That is no conflict while the reference's changes show.
constexpr double kLeastCarried = 0.45;

// After a cut a logo may remain, so a frame must keep this share of the likeness of those before it.
constexpr double kLikenessKept = 0.45;
// Seconds either side of the line in which the query's best frame is sought.
constexpr double kFrameReach = 0.2;
// Long enough for what moves to leave its place, and short enough to stay within most shots.
constexpr double kNearbySeconds = 0.4;
constexpr int kFramesBetweenForgetting = 32;

double worthOf(const Sample& sample, bool use_motion) {
  if (sample.look == Sample::Look::kBlurred)
    return sample.appearance.likeness >= kLeastLikeness ? kBlankWorth : -kBlurCost;
  if (sample.look != Sample::Look::kAlike)
    return sample.look == Sample::Look::kBlank ? kBlankWorth : -kDifferenceCost;
  if (!use_motion) return kSharedMotionWorth;
  if (sample.motion.amount < kLeastMotion) return kStillWorth;
  if (sample.motion.agreement() >= kLeastAgreement * (1 - sample.timing_error)) return kSharedMotionWorth;
  if (sample.motion.carried >= kLeastCarried) return kStillWorth;
  return -kConflictCost * std::min(1.0, sample.motion.amount / kClearMotion);
}

// Follows a line through a long stretch, by weighted least squares on the frames that prove to correspond.
class TimeMapTracker {
 public:
  explicit TimeMapTracker(const TimeMap& start) : start_(start) {
    // The starting line counts as much as two clear observations this many seconds either side.
    constexpr double kPriorReach = 3;
    for (const double time : {start.reference - kPriorReach, start.reference + kPriorReach})
      observe(time, start.toQuery(time), 1);
  }

  void observe(double reference_time, double query_time, double weight) {
    const double x = reference_time - start_.reference;
    const double y = query_time - start_.toQuery(reference_time);
    weight_ += weight;
    x_ += weight * x;
    xx_ += weight * x * x;
    y_ += weight * y;
    xy_ += weight * x * y;
  }

  TimeMap line() const {
    const double tilt = (weight_ * xy_ - x_ * y_) / (weight_ * xx_ - x_ * x_);
    return {start_.reference, start_.query + (y_ - tilt * x_) / weight_,
            start_.slope * std::max(1 + tilt / start_.slope, 0.5)};
  }

 private:
  TimeMap start_;
  // Sums of 1, x, x^2, y and xy: x is reference time from the start's, and y the query's lead over it.
  double weight_ = 0;
  double x_ = 0;
  double xx_ = 0;
  double y_ = 0;
  double xy_ = 0;
};

// A sample, with the pictures behind it.
struct Step {
  Sample sample;
  Detail laid;           // the query at the instant of the reference's frame
  double sharpness = 0;  // 0 to 1: how clearly the query's frame beat its neighbours
};

class Walker {
 public:
  Walker(AlignedVideos& videos, const TimeMap& line, bool use_motion)
      : videos_(videos), tracker_(line), use_motion_(use_motion) {}

  // Starts from the nearest of the reference's frames around `middle` that is alike.
  Trace trace(int middle) {
    constexpr int kReach = 6;
    for (int tried = 0; origin_.sample.look != Sample::Look::kAlike; ++tried) {
      if (tried > 2 * kReach) return {};
      origin_ =
          stepAt(middle + (tried % 2 == 0 ? tried / 2 : -1 - tried / 2), kLeastLikeness).value_or(Step());
    }
    const auto [later, later_kept] = walk(1);
    const auto [earlier, earlier_kept] = walk(-1);
    std::vector<Sample> samples(earlier.rbegin(), earlier.rend());
    samples.push_back(origin_.sample);
    samples.insert(samples.end(), later.begin(), later.end());
    excuseCutOffFrames(samples, earlier.size());
    return {tracker_.line(),
            std::move(samples),
            earlier.size() - earlier_kept,
            earlier.size() + 1 + later_kept,
            videos_.isStabilised(),
            earlier.size(),
            blockPlaces()};
  }

 private:
  // A frame of the reference that was just cut off from the query still meets its first or last frame. That
  // shows in a difference far beyond that of all the other samples, and says nothing against a copy.
  void excuseCutOffFrames(std::span<Sample> samples, size_t origin) const {
    constexpr double kFarBeyond = 3;
    const auto isAtEnd = [&](const Sample& sample) {
      return sample.frames.query == 0 || sample.frames.query + 1 == videos_.query().size();
    };
    double most = 0;
    int within = 0;
    for (const Sample& sample : samples) {
      if (isAtEnd(sample)) continue;
      most = std::max(most, sample.error);
      ++within;
    }
    for (Sample& sample : samples) {
      if (within >= 2 && sample.look == Sample::Look::kAlike && sample.error > kFarBeyond * most &&
          &sample != &samples[origin])
        sample.look = Sample::Look::kBlurred;
    }
  }

  std::vector<Rectangle> blockPlaces() const {
    const double width = videos_.grid().width();
    const double height = videos_.grid().height();
    std::vector<Rectangle> places;
    for (const Grid::Block& block : videos_.grid().blocks())
      places.push_back({block.left / width, block.top / height, block.right / width, block.bottom / height});
    return places;
  }

  // The samples after the first in `direction`, and how many of them belong to the stretch.
  std::pair<std::vector<Sample>, size_t> walk(int direction) {
    std::vector<Sample> samples;
    Step previous = origin_;
    double usual_likeness = origin_.sample.appearance.likeness;
    double total = 0;
    double best = 0;
    size_t kept = 0;
    for (int number = origin_.sample.frames.reference + direction; total > best - kGiveUp;
         number += direction) {
      if (number % kFramesBetweenForgetting == 0) videos_.forget();
      std::optional<Step> step = stepAt(number, std::max(kLeastLikeness, kLikenessKept * usual_likeness));
      if (!step) break;
      Sample& sample = step->sample;
      if (sample.look == Sample::Look::kAlike) {
        sample.motion =
            compareMotion(videos_.grid(), detailsOf(previous), detailsOf(*step), sample.timing_error);
        if (isMovedByStabilising(previous, *step)) {
          sample.motion.shared = sample.motion.carried = 0;
          for (BlockPair& block : sample.appearance.blocks) block.change.ab = 0;
        }
        usual_likeness += (sample.appearance.likeness - usual_likeness) / 4;
        if (worthOf(sample, use_motion_) == kSharedMotionWorth)
          tracker_.observe(videos_.reference().time(number), videos_.query().time(sample.frames.query),
                           step->sharpness);
        previous = *step;
      }
      total += worthOf(samples.emplace_back(std::move(sample)), use_motion_);
      if (total > best) std::tie(best, kept) = std::tuple(total, samples.size());
    }
    return {std::move(samples), kept};
  }

  DetailPair detailsOf(Step& step) {
    return {videos_.referenceDetail(step.sample.frames.reference), step.laid, step.sample.appearance};
  }

  // Shifting each frame can make a picture that stands still follow a pan.
  bool isMovedByStabilising(const Step& before, const Step& after) {
    constexpr float kUnchanged = 0.97F;
    constexpr float kChanged = 0.85F;
    const auto unstabilised = [&](const Step& step) {
      return videos_.queryDetail(step.sample.frames.query, videos_.transform());
    };
    return videos_.isStabilised() && correlation(before.laid, after.laid) < kChanged &&
           correlation(unstabilised(before), unstabilised(after)) > kUnchanged;
  }

  // The query's frames with a picture that are `seconds` before and after one, or else next to it.
  std::vector<int> neighbours(int frame, double seconds = 0) const {
    const Filmstrip& query = videos_.query();
    std::vector<int> frames;
    for (const int other : {std::min(frame - 1, query.nearest(query.time(frame) - seconds, frame)),
                            std::max(frame + 1, query.nearest(query.time(frame) + seconds, frame))}) {
      if (other >= 0 && other < query.size() && !videos_.queryDetail(other).empty()) frames.push_back(other);
    }
    return frames;
  }

  // Sets one of the blocks' changes to the lesser of those from the sample's frame to `others`, since one of
  // them may lie across a cut.
  void setChanges(Sample& sample, float BlockPair::*change, const std::vector<int>& others) {
    for (const int other : others) {
      const std::vector<float> changes =
          blockChanges(videos_.grid(), videos_.queryDetail(sample.frames.query), videos_.queryDetail(other),
                       sample.appearance.gain);
      for (size_t block = 0; block < changes.size(); ++block) {
        float& least = sample.appearance.blocks[block].*change;
        least = other == others.front() ? changes[block] : std::min(least, changes[block]);
      }
    }
  }

  // As in a whip pan, the query's frame is unlike even its own neighbours.
  bool isMotionBlurred(int frame) {
    constexpr float kUnlike = 0.6F;
    return std::ranges::all_of(neighbours(frame), [&](int other) {
      return correlation(videos_.queryDetail(frame), videos_.queryDetail(other)) < kUnlike;
    });
  }

  // The mixture of the query's `frame` and a neighbour that is most like `base`, whose instant lies between.
  Detail betweenFrames(const Detail& base, int frame) {
    const Detail& nearest = videos_.queryDetail(frame);
    Detail best = nearest;
    float best_correlation = correlation(base, nearest);
    for (const int other : neighbours(frame)) {
      Detail mixture = bestMixture(base, nearest, videos_.queryDetail(other));
      const float value = correlation(base, mixture);
      if (value > best_correlation) std::tie(best, best_correlation) = std::tuple(std::move(mixture), value);
    }
    return best;
  }

  // nullopt beyond the end of either video.
  std::optional<Step> stepAt(int number, double least_likeness) {
    const Filmstrip& query = videos_.query();
    if (number < 0 || number >= videos_.reference().size()) return std::nullopt;
    const double time = tracker_.line().toQuery(videos_.reference().time(number));
    const std::optional<int> expected = queryFrameAt(query, time);
    if (!expected) return std::nullopt;

    Step step;
    step.sample.frames = {number, *expected};
    const Detail& base = videos_.referenceDetail(number);
    // A frame only displaces the expected one by being clearly better.
    constexpr double kClearlyBetter = 0.9;
    double least_error = kClearlyBetter * (1 - correlation(base, videos_.queryDetail(*expected)));
    double most_error = 0;
    bool any_blank = false;
    const double spacing = query.spacingAt(*expected);
    step.sample.timing_error = timingErrorOf(spacing);
    const double reach = std::clamp(spacing * 0.6, kFrameReach, 1.0);
    for (int frame = query.nearest(time - reach); frame <= query.nearest(time + reach); ++frame) {
      const double error = 1 - correlation(base, videos_.queryDetail(frame));
      any_blank |= query.blank(frame);
      most_error = std::max(most_error, error);
      if (error < least_error) std::tie(least_error, step.sample.frames.query) = std::tuple(error, frame);
    }
    step.sample.reference_time = videos_.reference().time(number);
    step.sample.query_time = query.time(step.sample.frames.query);
    if (base.empty() || videos_.queryDetail(step.sample.frames.query).empty()) {
      if (base.empty() && any_blank) step.sample.look = Sample::Look::kBlank;
      return step;
    }
    step.sample.error = 1 - correlation(base, videos_.queryDetail(step.sample.frames.query));
    step.sharpness = most_error > least_error ? 1 - std::max(0.0, least_error) / most_error : 0;
    step.laid = betweenFrames(base, step.sample.frames.query);
    const int frame = step.sample.frames.query;
    step.sample.transform = videos_.transformAt(frame);
    step.sample.appearance = compareAppearance(videos_.grid(), base, step.laid, videos_.blocksOutside(frame));
    setChanges(step.sample, &BlockPair::frame_change, neighbours(frame));
    setChanges(step.sample, &BlockPair::nearby_change, neighbours(frame, kNearbySeconds));
    if (step.sample.appearance.likeness >= least_likeness) {
      step.sample.look = Sample::Look::kAlike;
    } else if (step.sample.appearance.featureless) {
      step.sample.look = Sample::Look::kBlank;
    } else if (step.sample.timing_error < 1 && isMotionBlurred(step.sample.frames.query)) {
      step.sample.look = Sample::Look::kBlurred;
    }
    return step;
  }

  AlignedVideos& videos_;
  TimeMapTracker tracker_;
  bool use_motion_;
  Step origin_;
};

}  // namespace

Trace traceLine(AlignedVideos& videos, const TimeMap& line, bool use_motion) {
  return Walker(videos, line, use_motion).trace(videos.reference().nearest(line.reference));
}

}  // namespace micc
