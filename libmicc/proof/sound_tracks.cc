#include "libmicc/proof/sound_tracks.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "libmicc/io/cpu.h"

namespace micc {
namespace {

// A block whose timestamp is off by less follows the one before it.
constexpr double kTimestampJitterSeconds = 0.1;
// Tracks are stored this far apart at most. For one that is known, the reader waits longer.
constexpr double kUsualInterleaveSeconds = 2;
constexpr double kLongestInterleaveSeconds = 10;
// Two steps of 16 bits, which is as far as dither goes.
constexpr float kSilentSample = 0x1p-14F;
// Anything else is a damaged header, and would cost memory without end.
constexpr int kLowestSampleRate = 4000;
constexpr int kHighestSampleRate = 768'000;

// So is a sample that is not a number.
MICC_VECTORISED bool isHeard(const std::vector<float>& wave) {
  int heard = 0;
  const float* samples = wave.data();
#pragma omp simd reduction(| : heard)
  for (size_t i = 0; i < wave.size(); ++i) heard |= !(std::abs(samples[i]) <= kSilentSample);
  return heard != 0;
}

}  // namespace

std::deque<SoundTrack::Run>::const_iterator SoundTrack::runAfter(double time) const {
  return std::ranges::partition_point(runs_, [&](const Run& run) { return timeOf(run.end) <= time; });
}

double SoundTrack::nextTime(double time) const {
  const auto run = runAfter(time);
  return run == runs_.end() ? INFINITY : timeOf(run->first);
}

double SoundTrack::delayAt(double time) const {
  const auto run = runAfter(time);
  return run == runs_.end() ? delay_ : run->delay;
}

Waves SoundTrack::heldSamples(int64_t first, size_t count) const {
  const int64_t end = first + static_cast<int64_t>(count);
  Waves waves(channels_);
  for (size_t channel = 0; channel < channels_; ++channel) {
    std::vector<float>& wave = waves[channel];
    wave.reserve(count);
    for (const Run& run : runs_) {
      const int64_t from = std::max(first, run.first);
      const int64_t to = std::min(end, run.end);
      if (from >= to) continue;
      wave.resize(from - first);
      const auto samples = run.waves[channel].begin();
      wave.insert(wave.end(), samples + (from - run.first), samples + (to - run.first));
    }
    wave.resize(count);
  }
  return waves;
}

Waves SoundTrack::samples(int64_t first, size_t count, int rate) {
  if (rate == rate_) return heldSamples(first, count);
  // The stretch is widened to moments at which both rates have a sample.
  const int64_t common = std::gcd(rate, rate_);
  const int64_t own_period = rate_ / common;
  const int64_t period = rate / common;
  const int64_t margin = Resampler::kEdgeSamples / own_period + 2;
  const int64_t first_period = first / period - margin;
  const int64_t periods = static_cast<int64_t>(count) / period + 2 * margin + 1;
  Waves waves = heldSamples(first_period * own_period, periods * own_period);
  Resampler& resampler = resamplers_.try_emplace(rate, rate_, rate).first->second;
  for (std::vector<float>& wave : waves) {
    wave = resampler(wave);
    wave.erase(wave.begin(), wave.begin() + (first - first_period * period));
    wave.resize(count);
  }
  return waves;
}

double SoundTrack::codedBits(double from, double to) const {
  int64_t bytes = 0;
  for (const Run& run : runs_) bytes += timeOf(run.first) >= from && timeOf(run.first) < to ? run.bytes : 0;
  return 8 * static_cast<double>(bytes);
}

bool SoundTrack::append(SoundBlock block, double time) {
  if (first_ == end_) first_ = end_ = std::llround(time * rate_);
  const double gap = placeOf(time) - end();
  if (gap < -kTimestampJitterSeconds) return false;
  const int64_t first = gap < kTimestampJitterSeconds ? end_ : std::llround(placeOf(time) * rate_);
  end_ = first + std::ssize(block.channels[0]);
  delay_ = time - timeOf(first);
  const bool heard = std::ranges::any_of(block.channels, [](const auto& wave) { return isHeard(wave); });
  if (heard) first_heard_ = std::min(first_heard_, timeOf(first));
  runs_.push_back({first, end_, heard ? block.bytes : 0, delay_, std::move(block.channels)});
  return true;
}

void SoundTrack::forgetBefore(double time) {
  while (!runs_.empty() && timeOf(runs_.front().end) <= time) runs_.pop_front();
}

double SoundTracks::nextTime(double time) {
  readPast(time);
  double next = INFINITY;
  for (const auto& [key, track] : tracks_) next = std::min(next, track.nextTime(time));
  return next;
}

void SoundTracks::hold(double from, double to) {
  from_ = from;
  for (auto& [key, track] : tracks_) track.forgetBefore(from);
  readPast(to);
  done_ = to;
}

void SoundTracks::readPast(double time) {
  const auto all_there = [&] {
    return latest_ > time + kLongestInterleaveSeconds ||
           (latest_ > time + kUsualInterleaveSeconds &&
            std::ranges::all_of(tracks_, [&](const auto& track) { return track.second.end() > time; }));
  };
  while (!ended_ && !all_there()) {
    std::optional<SoundBlock> block = source_.next(role_ == Role::kKept ? from_ - source_.offset : kLongAgo);
    ended_ = !block;
    if (block) take(std::move(*block));
  }
}

void SoundTracks::take(SoundBlock block) {
  const double time = block.time + source_.offset;
  if (block.channels.empty() || block.rate < kLowestSampleRate || block.rate > kHighestSampleRate ||
      !(std::abs(time) < kMaxHours * 3600.0)) {
    strange_ = true;
    return;
  }
  const Key key = {block.track, block.rate, block.bits, block.channels.size()};
  SoundTrack& track = tracks_.try_emplace(key, block).first->second;
  const double too_late = role_ == Role::kCopy ? std::max(done_, from_) : done_;
  disordered_ |=
      track.placeOf(time) < too_late - kTimestampJitterSeconds || !track.append(std::move(block), time);
  latest_ = std::max(latest_, track.end());
  track.forgetBefore(from_);
}

}  // namespace micc
