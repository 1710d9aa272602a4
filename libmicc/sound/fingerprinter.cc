#include "libmicc/sound/fingerprinter.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <complex>
#include <numbers>
#include <utility>

#include "libmicc/sound/peak_finder.h"
#include "libmicc/video/fourier.h"
#include "libmicc/video/resampler.h"

namespace micc {
namespace {

// Timestamps may stray this far from the count of samples before the count follows them.
constexpr double kToleratedDrift = kFrameSeconds;
// A longer gap or overlap starts a new passage. A shorter one is filled with silence, or cut out.
constexpr double kLongestMendedJump = 4;
// Each takes a megabyte. A film with every dub has about thirty.
constexpr size_t kMostOpenTracks = 256;
// A lower rate holds nothing of the bins that are used, and no recorder has a higher one.
constexpr int kLowestSoundRate = 1000;
constexpr int kHighestSoundRate = 50'000'000;
// Samples in floating point can be anything. Power beyond this, or NaN, counts as none.
constexpr float kMostPower = 1e24F;

const std::array<float, kSpectrumWindow>& hannWindow() {
  static const auto window = [] {
    std::array<float, kSpectrumWindow> values;
    for (int at = 0; at < kSpectrumWindow; ++at)
      values[at] =
          static_cast<float>(0.5 - 0.5 * std::cos(2 * std::numbers::pi * (at + 0.5) / kSpectrumWindow));
    return values;
  }();
  return window;
}

}  // namespace

// The channels are joined as powers and not as samples, so that none can cancel another.
class Fingerprinter::Passage {
 public:
  Passage(const SoundBlock& first, Use use)
      : use_(use), rate_(first.rate), outline_{.track = first.track, .start = first.time} {
    for (size_t channel = 0; channel < first.channels.size(); ++channel)
      channels_.push_back({Resampler(rate_, kSpectrumRate), {}});
  }

  double end() const { return outline_.start + static_cast<double>(samples_) / rate_; }

  bool goesOnWith(const SoundBlock& block) const {
    return block.rate == rate_ && block.channels.size() == channels_.size() &&
           std::abs(block.time - end()) <= kLongestMendedJump;
  }

  void add(const SoundBlock& block) {
    const double drift = block.time - end();
    const int64_t jump = std::abs(drift) > kToleratedDrift ? std::llround(drift * rate_) : 0;
    const std::vector<float> silence(std::clamp<int64_t>(jump, 0, kSpectrumRate));
    for (int64_t left = jump; left > 0; left -= std::ssize(silence))
      feed([&](size_t) { return std::span(silence).first(std::min<size_t>(left, silence.size())); });
    const size_t overlap = std::max<int64_t>(0, -jump);
    if (overlap < block.channels[0].size())
      feed([&](size_t channel) { return std::span(block.channels[channel]).subspan(overlap); });
  }

  const SoundPassage& finish() {
    feed([](size_t) { return std::span<const float>(); });
    finder_.finish();
    if (!waiting_.empty()) records_.chunks.append(encodePeaks(waiting_));
    outline_.duration = end() - outline_.start;
    return outline_;
  }

  const SoundRecords& records() const { return records_; }

 private:
  struct Lane {
    Resampler resampler;
    std::vector<float> samples;  // from the start of the next frame
  };

  template <typename SamplesOf>
  void feed(SamplesOf samplesOf) {
    for (size_t channel = 0; channel < channels_.size(); ++channel)
      channels_[channel].resampler.feed(samplesOf(channel), channels_[channel].samples);
    samples_ += samplesOf(0).size();
    size_t used = 0;
    for (; used + kSpectrumWindow <= channels_[0].samples.size(); used += kSpectrumHop)
      finder_.add(powerAt(used));
    for (Lane& lane : channels_) lane.samples.erase(lane.samples.begin(), lane.samples.begin() + used);
  }

  Spectrum powerAt(size_t first_sample) {
    const std::array<float, kSpectrumWindow>& window = hannWindow();
    Spectrum power = {};
    for (const Lane& lane : channels_) {
      const float* samples = &lane.samples[first_sample];
#pragma omp simd
      for (int at = 0; at < kSpectrumWindow; ++at) windowed_[at] = window[at] * samples[at];
      fourier_.forward(windowed_, transformed_);
      const auto* parts = reinterpret_cast<const float*>(transformed_.data());
#pragma omp simd
      for (size_t bin = 0; bin < kSpectrumBins; ++bin) {
        const float own = parts[2 * bin] * parts[2 * bin] + parts[2 * bin + 1] * parts[2 * bin + 1];
        power[bin] += own < kMostPower ? own : 0;
      }
    }
    return power;
  }

  void take(const SlicePeaks& peaks, const Relief& relief) {
    outline_.heard.push_back(!peaks.empty());
    if (use_ == Use::kQuery) records_.reliefs.append(asBytes(relief));
    waiting_.push_back(peaks);
    if (waiting_.size() == kSlicesPerChunk) records_.chunks.append(encodePeaks(std::exchange(waiting_, {})));
  }

  Use use_;
  int rate_;
  int64_t samples_ = 0;
  std::vector<Lane> channels_;
  RealFourier fourier_{kSpectrumWindow};
  std::array<float, kSpectrumWindow> windowed_ = {};
  std::array<std::complex<float>, kSpectrumBins + 1> transformed_ = {};
  PeakFinder finder_{[this](const SlicePeaks& peaks, const Relief& relief) { take(peaks, relief); }};
  std::vector<SlicePeaks> waiting_;
  SoundPassage outline_;
  SoundRecords records_;
};

Fingerprinter::Fingerprinter(Use use)
    : use_(use), listener_{[this](const SoundBlock& block) { hear(block); }} {}
Fingerprinter::~Fingerprinter() = default;

void Fingerprinter::hear(const SoundBlock& block) {
  std::string& damage = made_.outline.damage;
  if (block.channels.empty() || block.rate < kLowestSoundRate || block.rate > kHighestSoundRate) return;
  if (!(std::abs(block.time) <= kMaxHours * 3600.0)) {
    damage = fmt::format("its sound goes on past the limit of {} hours", kMaxHours);
    return;
  }
  if (!open_.contains(block.track) && open_.size() == kMostOpenTracks) {
    damage = fmt::format("the limit is {} sound tracks", kMostOpenTracks);
    return;
  }
  std::unique_ptr<Passage>& passage = open_[block.track];
  if (passage && !passage->goesOnWith(block)) close(*std::exchange(passage, nullptr));
  if (!passage) passage = std::make_unique<Passage>(block, use_);
  passage->add(block);
  end_ = std::max(end_, passage->end());
  bytes_ += block.bytes;
}

void Fingerprinter::close(Passage& passage) {
  const SoundPassage& outline = passage.finish();
  // A query may be so noisy that it seems steady, and still be found.
  if (use_ == Use::kQuery ? outline.heard.empty() : std::ranges::count(outline.heard, true) == 0) return;
  slices_ += kSlicesBeforePassage + outline.slices();
  if (slices_ > kMostFileSlices) {
    made_.outline.damage = fmt::format("the limit is {} hours of sound in all tracks", 4 * kMaxHours);
    return;
  }
  made_.outline.passages.push_back(outline);
  for (const auto list : {&SoundRecords::chunks, &SoundRecords::reliefs}) {
    const Spool& own = passage.records().*list;
    for (size_t number = 0; number < own.size(); ++number) (made_.records.*list).append(own.at(number));
  }
}

Fingerprint Fingerprinter::finish(VideoFacts& facts) {
  for (const auto& [track, passage] : std::exchange(open_, {})) close(*passage);
  made_.outline.examined = true;
  if (!listener_.damage.empty()) made_.outline.damage = listener_.damage;
  if (facts.isSoundAlone() && end_ > 0) {
    facts.duration = end_;
    facts.bit_rate = std::llround(8 * static_cast<double>(bytes_) / end_);
  }
  return std::move(made_);
}

}  // namespace micc
