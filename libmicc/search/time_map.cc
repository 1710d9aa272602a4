#include "libmicc/search/time_map.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "libmicc/index/still_features.h"

namespace micc {
namespace {

// The reference's thumbnails on either side of the guess that take part.
constexpr int kFramesEachWay = 6;
// Seconds from the guess at which a frame counts half, so that a recut's next piece cannot take over.
constexpr double kHalfWeightReach = 4;
constexpr double kOffsetStep = 1.0 / 12;
// Seconds: as far as the nearest keyframe that kept a still scene's features.
constexpr double kOffsetReach = kRefreshInterval / 2 + 1;
// From a quarter of the speed to four times, in steps of 7%, and then in finer ones around the best.
constexpr int kSlopeStepsPerOctave = 10;
constexpr int kSlopeSteps = 20;
constexpr int kFineSlopeSteps = 3;

// Like changes are much better evidence of the moment than like pictures.
constexpr double kMotionWorth = 4;
// Most copies keep their speed, so another must be clearly better.
constexpr double kOtherSpeedFactor = 0.85;
// A line whose changes agree this well on average needs no rival of another speed, or none at all. Looping
// motion agrees fairly well a period away.
constexpr double kConvincingMotion = 0.7;
constexpr double kUnrivalledMotion = 0.88;

bool isWithinQuery(const Filmstrip& query, double time) {
  // About two frames: a time this near an end still shows the same picture.
  constexpr double kSlack = 0.07;
  return time >= -kSlack && time <= query.duration() + kSlack;
}

// Scores time maps from a table of dot products, each computed once. Its rows are the reference's frames
// around the guess, and its columns are frames of the query.
class LineScorer {
 public:
  LineScorer(AlignedVideos& videos, const TimeMap& guess) : videos_(videos), guess_(guess) {
    middle_ = videos.reference().nearest(guess.reference);
    first_ = std::max(0, middle_ - kFramesEachWay);
    count_ = std::min(videos.reference().size(), middle_ + kFramesEachWay + 1) - first_;
    last_frames_.assign(count_, videos.query().nearest(guess.query));
    for (int row = 0; row < count_; ++row) {
      const Detail& detail = videos.referenceDetail(first_ + row);
      energies_.push_back(dot(detail, detail));
      weights_.push_back(
          1 /
          (1 + std::pow((videos.reference().time(first_ + row) - guess.reference) / kHalfWeightReach, 2)));
      steps_.push_back(row == 0 ? 0
                                : energies_[row] + energies_[row - 1] -
                                      2 * dot(detail, videos.referenceDetail(first_ + row - 1)));
    }
    last_terms_.resize(count_);
    anchor_likeness_ = likenessAt(middle_ - first_, guess.query);
  }

  int frames() const { return count_; }

  struct Score {
    double total = 0;
    double mean_motion = 0;
  };

  Score score(const TimeMap& line) {
    double appearance = 0;
    double motion = 0;
    double steps = 0;
    Column* previous = nullptr;
    for (int row = 0; row < count_; ++row) {
      Column* column = columnAt(row, line.toQuery(videos_.reference().time(first_ + row)));
      const Terms& terms = termsOf(row, std::exchange(previous, column), column);
      appearance += terms.appearance;
      motion += terms.motion;
      steps += terms.steps;
    }
    // Without the slope, a still scene would gain by cramming more of the reference into the query.
    return {appearance * std::min(1.0, std::abs(line.slope)) + kMotionWorth * motion,
            steps < 1.5 ? 0 : motion / steps};
  }

  // Whether one of the guess's two frames still has its like on `line`. If neither has, the line belongs to
  // another stretch, which has seeds of its own.
  bool keepsAnchor(const TimeMap& line) {
    constexpr double kAboutAsAlike = 0.75;
    const double least = kAboutAsAlike * anchor_likeness_;
    return likenessAt(middle_ - first_, line.toQuery(guess_.reference)) >= least ||
           likenessAt(videos_.reference().nearest(line.toReference(guess_.query), middle_) - first_,
                      guess_.query) >= least;
  }

 private:
  // What is known of one frame of the query.
  struct Column {
    int frame = 0;
    float energy = 0;
    std::vector<float> dots;     // with each frame of the reference
    std::vector<float> changes;  // squared distance to the frame so many before; negative until needed
  };

  static double positiveSquare(double value) { return value > 0 ? std::min(1.0, value * value) : 0; }

  double likeness(int row, const Column& column) const {
    return BlockSums{energies_[row], column.energy, column.dots[row]}.correlation();
  }

  double likenessAt(int row, double query_time) {
    const Column* column = row >= 0 && row < count_ ? columnAt(row, query_time) : nullptr;
    return column != nullptr ? likeness(row, *column) : 0;
  }

  // What one row adds to a line that has it in `column`, and the row before it in `previous`.
  struct Terms {
    const Column* previous = nullptr;
    const Column* column = nullptr;
    double appearance = 0;
    double motion = 0;
    double steps = 0;
  };

  const Terms& termsOf(int row, Column* previous, Column* column) {
    Terms& terms = last_terms_[row];
    if (terms.previous == previous && terms.column == column) return terms;
    terms = {previous, column};
    if (column == nullptr) return terms;
    terms.appearance = weights_[row] * positiveSquare(likeness(row, *column));
    if (previous == nullptr || previous == column) return terms;
    const float shared =
        column->dots[row] - column->dots[row - 1] - previous->dots[row] + previous->dots[row - 1];
    terms.motion = weights_[row] *
                   positiveSquare(BlockSums{steps_[row], change(*previous, *column), shared}.correlation());
    terms.steps = weights_[row];
    return terms;
  }

  // Null outside the query.
  Column* columnAt(int row, double time) {
    if (!isWithinQuery(videos_.query(), time)) return nullptr;
    return &columnOf(last_frames_[row] = videos_.query().nearest(time, last_frames_[row]));
  }

  Column& columnOf(int frame) {
    Column*& recent = recent_columns_[frame % recent_columns_.size()];
    if (recent != nullptr && recent->frame == frame) return *recent;
    const auto [place, is_new] = columns_.try_emplace(frame);
    Column& column = *(recent = &place->second);
    if (is_new) {
      const Detail& detail = videos_.queryDetail(frame);
      column.frame = frame;
      column.energy = dot(detail, detail);
      for (int row = 0; row < count_; ++row)
        column.dots.push_back(dot(detail, videos_.referenceDetail(first_ + row)));
    }
    return column;
  }

  float change(Column& before, Column& after) {
    if (before.frame > after.frame) return change(after, before);
    const size_t gap = after.frame - before.frame;
    if (after.changes.size() <= gap) after.changes.resize(gap + 1, -1);
    if (after.changes[gap] < 0) {
      const float both = dot(videos_.queryDetail(before.frame), videos_.queryDetail(after.frame));
      after.changes[gap] = std::max(0.0F, before.energy + after.energy - 2 * both);
    }
    return after.changes[gap];
  }

  AlignedVideos& videos_;
  TimeMap guess_;
  int middle_;
  int first_;
  int count_;
  std::vector<double> weights_;
  std::vector<float> energies_;
  std::vector<float> steps_;  // squared distance to the frame before
  double anchor_likeness_;
  // For each row. One line is much like the one before.
  std::vector<int> last_frames_;
  std::vector<Terms> last_terms_;
  std::map<int, Column> columns_;
  std::array<Column*, 512> recent_columns_{};
};

}  // namespace

std::optional<int> queryFrameAt(const Filmstrip& query, double time) {
  if (!isWithinQuery(query, time)) return std::nullopt;
  return query.nearest(time);
}

TimeMap fitTimeMap(AlignedVideos& videos, const TimeMap& guess) {
  // Seconds of offset cost this much, which decides only among equals.
  constexpr double kStrayCostPerFrame = 0.0005;
  constexpr double kNearGuess = 0.5;
  // Where nothing moves, any speed fits, and only the plain one is likely.
  constexpr double kLeastRetimedMotion = 0.2;
  LineScorer scorer(videos, guess);
  TimeMap best = guess;
  LineScorer::Score best_score = scorer.score(guess);
  double far_factor = 1;
  const auto search = [&](double slope, double reach, double step) {
    const auto steps = static_cast<int>(reach / step);
    for (int number = -steps; number <= steps; ++number) {
      const TimeMap line{guess.reference, guess.query + number * step, slope};
      const bool far = std::abs(number * step) > kNearGuess;
      if (far && !scorer.keepsAnchor(line)) continue;
      LineScorer::Score score = scorer.score(line);
      if (slope != 1 && score.mean_motion < kLeastRetimedMotion) continue;
      score.total = score.total * (slope != 1 ? kOtherSpeedFactor
                                   : far      ? far_factor
                                              : 1) -
                    kStrayCostPerFrame * scorer.frames() * std::abs(number * step);
      if (score.total > best_score.total) std::tie(best, best_score) = std::tuple(line, score);
    }
  };

  search(1, kNearGuess, kOffsetStep);
  if (best_score.mean_motion >= kUnrivalledMotion) return best;
  // Footage that is repeated fits as well a period away, but that repeat has seeds of its own.
  if (best_score.mean_motion >= kConvincingMotion / 2) far_factor = kOtherSpeedFactor;
  search(1, kOffsetReach, kOffsetStep);
  if (best_score.mean_motion >= kConvincingMotion) return best;
  search(-1, kOffsetReach, kOffsetStep);
  if (best_score.mean_motion >= kConvincingMotion) return best;
  constexpr double kOtherSpeedReach = 3;
  for (int step = -kSlopeSteps; step <= kSlopeSteps; ++step) {
    const double slope = std::exp2(static_cast<double>(step) / kSlopeStepsPerOctave);
    if (step != 0) search(slope, kOtherSpeedReach, std::clamp(2 * slope, 1.0, 2.0) * kOffsetStep);
  }
  const double rough = best.slope;
  for (int step = -kFineSlopeSteps; std::abs(rough) != 1 && step <= kFineSlopeSteps; ++step) {
    search(rough * std::exp2(static_cast<double>(step) / kFineSlopeSteps / kSlopeStepsPerOctave),
           kOtherSpeedReach, kOffsetStep);
  }
  return best;
}

}  // namespace micc
