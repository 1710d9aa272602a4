#include "libmicc/search/sound_trace.h"

#include <algorithm>
#include <cmath>
#include <tuple>

#include "libmicc/search/aligned_videos.h"

namespace micc {
namespace {

// A time map in frames of two passages, and the query's frequencies over the reference's.
struct SoundLine {
  TimeMap map;
  double pitch = 1;
};

// Frames of the reference.
struct FrameRange {
  int64_t begin = 0;
  int64_t end = 0;

  int64_t size() const { return end - begin; }
  FrameRange within(const FrameRange& other) const {
    const int64_t first = std::clamp(begin, other.begin, other.end);
    return {first, std::clamp(end, first, other.end)};
  }
};

// The query's relief at some of the reference's peaks.
struct ReliefSum {
  double sum = 0;
  int peaks = 0;

  void operator+=(const ReliefSum& other) {
    sum += other.sum;
    peaks += other.peaks;
  }
  double mean() const { return peaks > 0 ? sum / peaks : 0; }
  double above(double level) const { return sum - level * peaks; }
};

// A ReliefSum for each frame of a range.
struct ReliefProfile {
  FrameRange range;
  std::vector<ReliefSum> frames;

  const ReliefSum& at(int64_t frame) const { return frames[frame - range.begin]; }
  ReliefSum total(const FrameRange& part) const {
    ReliefSum all;
    for (int64_t frame = part.begin; frame < part.end; ++frame) all += at(frame);
    return all;
  }

  // The peaks of one instant stand or fall together, as when two voices sing one vowel. So no quarter of a
  // second counts for much more than kLargeStep standard deviations.
  double strength(const FrameRange& part) const {
    constexpr int64_t kStepFrames = 8;
    constexpr double kLargeStep = 3;
    ReliefSum all;
    for (int64_t first = part.begin; first < part.end; first += kStepFrames) {
      const ReliefSum step = total({first, std::min(part.end, first + kStepFrames)});
      const double scale = kLargeStep * std::sqrt(std::max(1, step.peaks));
      all += {scale * std::asinh(step.sum / scale), step.peaks};
    }
    return all.sum / std::sqrt(std::max(all.peaks, 1));
  }

  // Of the runs that stand above `level`, the one that does so most within `near`. A run ends at its highest
  // sum, once it has lost as much as a few seconds of other sound cost.
  FrameRange bestRun(double level, const FrameRange& near) const {
    constexpr double kBridgedPeaks = 2.5 * kPeaksPerSlice;
    FrameRange best = {near.begin, near.begin};
    double best_gain = 0;
    for (int64_t first = range.begin; first < range.end;) {
      FrameRange run = {first, first};
      double highest = 0;
      double sum = 0;
      for (int64_t frame = first; frame < range.end; ++frame) {
        sum += at(frame).above(level);
        if (sum > highest) std::tie(highest, run.end) = std::pair(sum, frame + 1);
        if (sum <= 0 || sum < highest - level * kBridgedPeaks) break;
      }
      const double gain = total(run.within(near).within(run)).above(level);
      if (gain > best_gain) std::tie(best, best_gain) = std::pair(run, gain);
      first = std::max(first + 1, run.end);
    }
    return best;
  }
};

// One passage of each file.
class PassagePair {
 public:
  PassagePair(const Soundtrack& query, size_t query_passage, const Soundtrack& reference,
              size_t reference_passage)
      : query_(query),
        reference_(reference),
        query_passage_(query_passage),
        reference_passage_(reference_passage) {}

  const SoundPassage& query() const { return query_.passage(query_passage_); }
  const SoundPassage& reference() const { return reference_.passage(reference_passage_); }

  // The frames of the reference that lie in both passages.
  FrameRange common(const TimeMap& map) const {
    const auto lastFrame = [](const SoundPassage& passage) {
      return std::min(passage.frameAt(passage.start + passage.duration) - 2,
                      static_cast<double>(passage.slices()) * kSliceFrames - 1);
    };
    const auto first = static_cast<int64_t>(std::ceil(std::max(0.0, map.toReference(0))));
    const double last = std::min(lastFrame(reference()), map.toReference(lastFrame(query())));
    return {first, std::max(first, static_cast<int64_t>(std::floor(last)) + 1)};
  }

  ReliefProfile profile(const SoundLine& line, const FrameRange& range) {
    ReliefProfile made{range, std::vector<ReliefSum>(range.size())};
    for (int64_t slice = range.begin / kSliceFrames; slice * kSliceFrames < range.end; ++slice) {
      release();
      visit(line, slice, range, [&](int64_t frame, float value) {
        made.frames[frame - range.begin] += {value, 1};
      });
    }
    return made;
  }

  // Over some slices that are spread through the range. That is enough to fit a line by.
  ReliefSum sample(const SoundLine& line, const FrameRange& range) {
    constexpr int64_t kMostSlices = 16;
    const int64_t first = range.begin / kSliceFrames;
    const int64_t slices = (range.end + kSliceFrames - 1) / kSliceFrames - first;
    const int64_t count = std::min(slices, kMostSlices);
    ReliefSum all;
    for (int64_t number = 0; number < count; ++number) {
      const int64_t slice = first + number * (slices - 1) / std::max<int64_t>(1, count - 1);
      visit(line, slice, range, [&](int64_t, float value) { all += {value, 1}; });
    }
    return all;
  }

  void release() {
    query_.release();
    reference_.release();
    held_ = {};
  }

 private:
  // Null outside the passage.
  const float* rowAt(int64_t frame) {
    if (frame < 0 || frame >= std::ssize(query().heard) * kSliceFrames) return nullptr;
    const int64_t slice = frame / kSliceFrames;
    auto& [held_slice, rows] = held_[slice % held_.size()];
    if (!rows || held_slice != slice)
      std::tie(held_slice, rows) = std::pair(slice, &query_.evenRelief(query_passage_, slice));
    return (*rows)[frame % kSliceFrames].data();
  }

  template <typename Take>
  void visit(const SoundLine& line, int64_t slice, const FrameRange& range, Take take) {
    // Most seeds lie on the grid, and are looked at only once.
    const double lead = line.map.toQuery(0);
    const bool on_grid = line.map.slope == 1 && line.pitch == 1 && lead == std::floor(lead);
    for (const SoundPeak peak : reference_.peaks(reference_passage_, slice)) {
      const int64_t frame = slice * kSliceFrames + peak.frame;
      if (frame < range.begin || frame >= range.end) continue;
      if (on_grid) {
        const float* row = rowAt(frame + static_cast<int64_t>(lead));
        take(frame, row ? row[peak.bin] : 0);
        continue;
      }
      const double time = line.map.toQuery(static_cast<double>(frame));
      const auto place = static_cast<float>(peak.bin * line.pitch);
      const auto bin = static_cast<int>(place);
      if (bin + 1 >= kSpectrumBins) continue;
      const auto before = static_cast<int64_t>(time + 1) - 1;
      const auto valueIn = [&](const float* row) {
        return row ? row[bin] + (place - static_cast<float>(bin)) * (row[bin + 1] - row[bin]) : 0;
      };
      const float early = valueIn(rowAt(before));
      const float late = valueIn(rowAt(before + 1));
      take(frame, early + static_cast<float>(time - static_cast<double>(before)) * (late - early));
    }
  }

  const Soundtrack& query_;
  const Soundtrack& reference_;
  size_t query_passage_;
  size_t reference_passage_;
  std::array<std::pair<int64_t, const SliceRows*>, 16> held_ = {};
};

// Climbs from `line` in ever smaller steps. Unless it is `free`, only the offset moves.
std::pair<SoundLine, ReliefSum> climb(PassagePair& pair, SoundLine line, const FrameRange& range, bool free) {
  // A step of one frame changes the pitch by a bin at 2 kHz.
  constexpr double kPitchPerFrame = 1.0 / 256;
  constexpr int kMostMoves = 6;
  const double middle = static_cast<double>(range.begin + range.end) / 2;
  const double half = std::max<double>(kSliceFrames, static_cast<double>(range.size()) / 2);
  line.map = {middle, line.map.toQuery(middle), line.map.slope};
  ReliefSum best = pair.sample(line, range);
  for (const double step : {1.0, 0.5, 0.25}) {
    for (int moves = 0; moves < kMostMoves; ++moves) {
      const SoundLine from = line;
      const double before = best.sum;
      for (const double change : {step, -step}) {
        std::array<SoundLine, 3> tries = {from, from, from};
        tries[0].map.query += change;
        tries[1].map.slope += change / half;
        tries[2].pitch *= 1 + change * kPitchPerFrame;
        for (const SoundLine& tried : std::span(tries).first(free ? tries.size() : 1)) {
          if (const ReliefSum sum = pair.sample(tried, range); sum.sum > best.sum)
            std::tie(line, best) = std::pair(tried, sum);
        }
      }
      if (best.sum == before) break;
    }
  }
  return {line, best};
}

bool isPlain(const SoundLine& line) { return line.map.slope == 1 && line.pitch == 1; }

// The speed and the pitch stay as they are unless a change gains more than it would by chance.
SoundLine fitLine(PassagePair& pair, const SoundLine& guess, const FrameRange& range) {
  constexpr double kChanceGain = 0.7;  // standard deviations
  constexpr double kChanceShare = 0.03;
  const auto [free, free_sum] = climb(pair, guess, range, true);
  const auto [plain, plain_sum] = climb(pair, {{free.map.reference, free.map.query, 1}}, range, false);
  const double gain = free_sum.sum - plain_sum.sum;
  return gain > kChanceGain * std::sqrt(free_sum.peaks) + kChanceShare * free_sum.sum ? free : plain;
}

// The relief that tells the same sound from other sound, where the same has this mean. It is kept low, since
// a voice may cover a part of it.
double dividingLevel(double mean) { return std::clamp((mean - 0.9) / 3, 0.1, 0.7); }

// Takes out the frames that known copies account for in both files. A copy on another line must also be about
// as good as this one, or a line that is roughly right would keep the right one from being tried.
void leaveOutKnown(ReliefProfile& profile, const PassagePair& pair, const TimeMap& map,
                   std::span<const Verdict> known) {
  constexpr double kSameLine = 0.1;  // seconds
  const double likeness = judge(Hearing{.height = profile.total(profile.range).mean()}).stretch.likeness;
  for (int64_t frame = profile.range.begin; frame < profile.range.end; ++frame) {
    const double in_reference = pair.reference().timeOf(static_cast<double>(frame));
    const double in_query = pair.query().timeOf(map.toQuery(static_cast<double>(frame)));
    bool reference_known = false;
    bool query_known = false;
    for (const Verdict& copy : known) {
      const Stretch& stretch = copy.stretch;
      if (stretch.likeness < likeness && std::abs(stretch.referenceTime(in_query) - in_reference) > kSameLine)
        continue;
      reference_known |= stretch.reference.holds(in_reference);
      query_known |= stretch.query.holds(in_query);
    }
    if (reference_known && query_known) profile.frames[frame - profile.range.begin].sum = 0;
  }
}

// The part of the slot that speaks most for the line, and its strength.
std::pair<FrameRange, double> firstLook(PassagePair& pair, const SoundLine& line, const SoundSlot& slot,
                                        std::span<const Verdict> known) {
  // Between noise and the faintest sound that can be told in part of a slot.
  constexpr double kLevel = 0.4;
  const auto frameOf = [&](int64_t slice) {
    return std::llround(line.map.toReference(static_cast<double>(slice * kSliceFrames)));
  };
  ReliefProfile profile =
      pair.profile(line, FrameRange{frameOf(slot.begin), frameOf(slot.end)}.within(pair.common(line.map)));
  if (!known.empty()) leaveOutKnown(profile, pair, line.map, known);
  const FrameRange run = profile.bestRun(kLevel, profile.range);
  const double of_run = profile.strength(run);
  const double of_all = profile.strength(profile.range);
  return of_run > of_all ? std::pair(run, of_run) : std::pair(profile.range, of_all);
}

// The low level that carries a run through a voice also lets chance add a little to it. Near its ends, the
// level is therefore higher. An end then lies in the middle of the frames that have no peak to tell.
FrameRange sharpenEnds(const ReliefProfile& profile, FrameRange run) {
  constexpr int64_t kNearFrames = 10;
  const double level = profile.total(run).mean() / 4;
  if (run.size() < 4 * kNearFrames) return run;
  const auto sharpen = [&](int64_t last, int outwards) {
    const int64_t inner = last - outwards * kNearFrames;
    double sum = 0;
    double highest = 0;
    last = inner;
    for (int64_t step = 1; step <= kNearFrames; ++step) {
      sum += profile.at(inner + outwards * step).above(level);
      if (sum > highest) std::tie(highest, last) = std::pair(sum, inner + outwards * step);
    }
    int64_t bare = 0;
    for (int64_t frame = last + outwards; frame >= profile.range.begin && frame < profile.range.end &&
                                          bare < kNearFrames && profile.at(frame).peaks == 0;
         frame += outwards)
      ++bare;
    return last + outwards * (bare / 2);
  };
  return {sharpen(run.begin, -1), sharpen(run.end - 1, 1) + 1};
}

// Takes the run on to where a passage ends, if that is near and little speaks against it.
FrameRange reachEnds(const ReliefProfile& profile, FrameRange run, const FrameRange& common, double level) {
  constexpr int64_t kNearFrames = 3 * kSliceFrames / 2;
  constexpr double kChanceLoss = 6;
  const auto isSlight = [&](const FrameRange& rest) {
    return rest.size() <= kNearFrames && profile.total(rest).above(level) >= -kChanceLoss;
  };
  if (common.begin == profile.range.begin && isSlight({common.begin, run.begin})) run.begin = common.begin;
  if (common.end == profile.range.end && isSlight({run.end, common.end})) run.end = common.end;
  return run;
}

// The strength that is left with the query a sixth of a second early or late.
double strengthOutOfStep(PassagePair& pair, const SoundLine& line, const FrameRange& run) {
  constexpr double kFrames = 5;
  double sum = 0;
  for (const double shift : {-kFrames, kFrames}) {
    SoundLine moved = line;
    moved.map.query += shift;
    sum += pair.profile(moved, run).strength(run);
  }
  return sum / 2;
}

Stretch stretchOf(const PassagePair& pair, const TimeMap& frames, const FrameRange& run) {
  const SoundPassage& query = pair.query();
  const SoundPassage& reference = pair.reference();
  const TimeMap map{reference.timeOf(frames.reference), query.timeOf(frames.query), frames.slope};
  const FrameRange common = pair.common(frames);
  const double earliest = std::max({0.0, reference.start, map.toReference(std::max(0.0, query.start))});
  const double latest =
      std::min(reference.start + reference.duration, map.toReference(query.start + query.duration));
  const double start = run.begin == common.begin
                           ? earliest
                           : std::max(earliest, reference.timeOf(static_cast<double>(run.begin)));
  const double end =
      std::max(start, run.end == common.end ? latest : reference.timeOf(static_cast<double>(run.end - 1)));
  Stretch stretch;
  stretch.query = {std::max(0.0, map.toQuery(start)), std::max(0.0, map.toQuery(end))};
  stretch.reference = {start, end};
  stretch.speed = 1 / map.slope;
  stretch.by = Basis::kSound;
  return stretch;
}

}  // namespace

std::optional<Hearing> traceSound(const Soundtrack& query, const SoundSlot& slot, const Soundtrack& reference,
                                  const SoundSeed& seed, std::span<const Verdict> known) {
  // Fitting and following seldom add half as much again to what a seed shows at first.
  constexpr double kLeastFirstStrength = 5;
  // A line is followed as far again as it has been fitted, and at least this many frames.
  constexpr int64_t kLeastStride = 8 * int64_t{kSliceFrames};
  constexpr int kMostStrides = 24;
  const size_t passage = reference.passageOf(static_cast<int64_t>(seed.frame) / kSliceFrames);
  PassagePair pair(query, slot.passage, reference, passage);
  SoundLine line;
  FrameRange run;
  double strength = 0;
  for (int shift = -seed.reach / 2; shift <= seed.reach / 2; ++shift) {
    const double frame =
        seed.frame + 2 * shift - static_cast<double>(reference.firstSlice(passage) * kSliceFrames);
    const SoundLine tried{{frame, static_cast<double>(slot.begin * kSliceFrames), 1 / seed.speed},
                          seed.pitch};
    if (const auto [part, own] = firstLook(pair, tried, slot, known); own > strength)
      std::tie(line, run, strength) = std::tuple(tried, part, own);
  }
  if (strength < kLeastFirstStrength) return std::nullopt;

  for (int strides = 1;; ++strides) {
    pair.release();
    line = fitLine(pair, line, run);
    const FrameRange common = pair.common(line.map);
    const int64_t stride = std::max(kLeastStride, run.size());
    const ReliefProfile profile =
        pair.profile(line, FrameRange{run.begin - stride, run.end + stride}.within(common));
    const FrameRange before = run.within(profile.range);
    const double level = dividingLevel(profile.total(before).mean());
    run = profile.bestRun(level, before);
    if (run.size() == 0) return std::nullopt;
    if (run.size() > before.size() + kSliceFrames && strides < kMostStrides) continue;
    const ReliefSum total = profile.total(run);
    return Hearing{stretchOf(pair, line.map, reachEnds(profile, sharpenEnds(profile, run), common, level)),
                   line.pitch,
                   !isPlain(line),
                   total.peaks,
                   total.mean(),
                   profile.strength(run),
                   strengthOutOfStep(pair, line, run)};
  }
}

}  // namespace micc
