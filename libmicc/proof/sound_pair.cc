#include "libmicc/proof/sound_pair.h"

#include <algorithm>
#include <cmath>

namespace micc {
namespace {

// Sound that is further from its picture than the first is out of step. It is sought as far as the second.
constexpr double kMostShiftSeconds = 0.15;
constexpr double kLagReachSeconds = 0.3;
// Alignment looks this far past its piece, since a track may start at the very end of one.
constexpr double kAlignAheadSeconds = 1;
// A piece this many times as loud as the one that gave the lag gives a better one.
constexpr double kRealignPower = 4;
// Where a track was cut out of a longer one, its coder fades and pads it for this long.
constexpr double kCutEdgeSeconds = 0.1;
// Channels that hold less than this beside their mix are copies of each other.
constexpr double kLeastOwnChannelShare = 0.02;
// A volume that is fitted to quiet sound may be off by this factor.
constexpr double kVolumeSlack = 1.05;

Eigen::Map<const Eigen::ArrayXf> arrayOf(const std::vector<float>& wave) {
  return {wave.data(), std::ssize(wave)};
}

double powerOf(const std::vector<float>& wave) { return arrayOf(wave).square().mean(); }

double powerOf(const Waves& waves) {
  double power = 0;
  for (const std::vector<float>& wave : waves) power += powerOf(wave);
  return power;
}

std::vector<float> sumOf(const Waves& waves) {
  std::vector<float> sum(waves[0].size());
  for (const std::vector<float>& wave : waves)
    Eigen::Map<Eigen::ArrayXf>(sum.data(), std::ssize(sum)) += arrayOf(wave);
  return sum;
}

float stepOf(const SoundTrack& track) { return std::ldexp(1.0F, 1 - std::clamp(track.bits(), 16, 24)); }

// Whether between these samples `source`, brought to the volume of `rounded`, is as fine and within a step of
// it.
bool isRounding(const Waves& rounded, float step, const Waves& source, float source_step, int64_t first,
                int64_t end) {
  const auto part = [&](const Waves& waves, size_t channel) {
    return arrayOf(waves[channel % waves.size()]).segment(first, end - first).cast<double>();
  };
  const size_t channels = std::max(rounded.size(), source.size());
  double shared = 0;
  double power = 0;
  for (size_t channel = 0; channel < channels; ++channel) {
    shared += (part(rounded, channel) * part(source, channel)).sum();
    power += part(source, channel).square().sum();
  }
  const auto holdsAt = [&](double gain) {
    if (std::abs(gain) * source_step > kVolumeSlack * step) return false;
    for (size_t channel = 0; channel < channels; ++channel) {
      if (!((part(rounded, channel) - gain * part(source, channel)).abs() <= step).all()) return false;
    }
    return true;
  };
  // Cutting bits off uses up the whole step, and leaves no room for an error in the fitted volume.
  return holdsAt(power > 0 ? shared / power : 0) || holdsAt(1);
}

std::vector<Spectrogram> spectrogramsOf(const Waves& waves, SoundGrid& grid) {
  std::vector<Spectrogram> spectrograms;
  for (const std::vector<float>& wave : waves) spectrograms.push_back(grid.spectrogram(wave));
  return spectrograms;
}

}  // namespace

int64_t SoundPiece::frameAfter(double time, int rate) {
  return static_cast<int64_t>(std::ceil(time * rate / grid(rate).hop()));
}

const Waves& SoundPiece::waves(SoundTrack& track, int rate) {
  Waves& waves = waves_[{&track, rate}];
  const int hop = grid(rate).hop();
  if (waves.empty())
    waves = track.samples(firstFrame(rate) * hop, (endFrame(rate) - firstFrame(rate) + 1) * hop, rate);
  return waves;
}

const std::vector<Spectrogram>& SoundPiece::spectrograms(SoundTrack& track, int rate) {
  std::vector<Spectrogram>& spectrograms = spectrograms_[{&track, rate}];
  if (spectrograms.empty()) spectrograms = spectrogramsOf(waves(track, rate), grid(rate));
  return spectrograms;
}

// Between these samples, and but for rounding to the bits of the own track.
bool TrackPair::hasEqualSamples(const Waves& own, const Waves& kept, int64_t first, int64_t end) const {
  if (own_->rate() != kept_->rate() || (own.size() != kept.size() && (own.size() > 2 || kept.size() > 1)))
    return false;
  const float step = stepOf(*own_);
  for (size_t channel = 0; channel < own.size(); ++channel) {
    const auto apart = (arrayOf(own[channel]) - arrayOf(kept[channel % kept.size()])).abs();
    if (!(apart.segment(first, end - first) <= step).all()) return false;
  }
  return true;
}

std::pair<int64_t, int64_t> TrackPair::ownSamples(SoundPiece& piece) const {
  const int64_t first = piece.firstFrame(rate_) * piece.grid(rate_).hop();
  const int64_t count = std::ssize(piece.waves(*kept_, rate_)[0]);
  const auto place = [&](double time) {
    return std::clamp<int64_t>(std::llround(time * rate_) + lag_ - first, 0, count);
  };
  return {place(own_->start()), place(own_->end())};
}

void TrackPair::align(SoundPiece& piece, const Waves& own) {
  const auto first = std::llround(piece.start() * rate_);
  const auto count = std::llround((SoundPiece::kSeconds + kAlignAheadSeconds) * rate_);
  const auto reach = std::llround(kLagReachSeconds * rate_);
  const auto loudest =
      std::ranges::max_element(own, {}, [](const auto& wave) { return powerOf(wave); }) - own.begin();
  const Waves around = kept_->samples(first - reach, count + 2 * reach, rate_);
  lag_ = piece.grid(rate_).bestLag(own_->samples(first, count, rate_)[loudest],
                                   around.size() == own.size() ? around[loudest] : sumOf(around));
}

void TrackPair::compare(SoundPiece& piece) {
  const Waves& kept = piece.waves(*kept_, rate_);
  const int64_t first = piece.firstFrame(rate_) * piece.grid(rate_).hop();
  Waves own;
  const auto equal = [&] {
    const auto [from, to] = ownSamples(piece);
    own = own_->samples(first - lag_, kept[0].size(), rate_);
    return !residue_ && hasEqualSamples(own, kept, from, to);
  };
  bool same = equal();
  const double power = powerOf(own);
  if (!same && !had_equal_sound_ && power > kRealignPower * aligned_power_) {
    align(piece, own);
    aligned_power_ = power;
    same = equal();
  }
  if (power > 0) {
    const double middle = piece.start() + SoundPiece::kSeconds / 2;
    const double shift = static_cast<double>(lag_) / rate_;
    const bool late =
        std::abs(shift + kept_->delayAt(middle) - own_->delayAt(middle - shift)) > kMostShiftSeconds;
    // A better lag overrules one that was found in near silence.
    shifted_ = late || (shifted_ && power != aligned_power_);
  }
  if (same) {
    had_equal_sound_ |= own_->firstHeard() < piece.start() + SoundPiece::kSeconds;
  } else {
    compareSpectra(piece, std::move(own));
  }
}

void TrackPair::compareSpectra(SoundPiece& piece, Waves own) {
  SoundGrid& grid = piece.grid(rate_);
  const double shift = static_cast<double>(lag_) / rate_;
  const double own_start = own_->start() + shift;
  const double own_end = own_->end() + shift;
  const double inner_start =
      std::max(kept_->start(), own_start + std::clamp(own_start - kept_->start(), 0.0, kCutEdgeSeconds));
  const double inner_end =
      std::min(kept_->end(), own_end - std::clamp(kept_->end() - own_end, 0.0, kCutEdgeSeconds));
  const double hop_seconds = static_cast<double>(grid.hop()) / rate_;
  std::vector<SoundResidue::Frame> frames;
  int64_t skipped = 0;
  for (int64_t frame = piece.firstFrame(rate_); frame < piece.endFrame(rate_); ++frame) {
    const double start = static_cast<double>(frame) * hop_seconds;
    const double end = start + 2 * hop_seconds;
    skipped += end <= own_start;
    if (end > own_start && start < own_end) frames.push_back({start, start < inner_start || end > inner_end});
  }
  if (frames.empty()) return;

  // Whichever has more channels is mixed down to the other. Only mono can stand for both channels of stereo.
  const Waves& kept = piece.waves(*kept_, rate_);
  const Waves mix = own.size() < kept.size() ? downmix_.nearestTo(own, kept) : Waves();
  const std::vector<Spectrogram> mixed = spectrogramsOf(mix, grid);
  if (own.size() > std::max<size_t>(2, kept.size())) own = downmix_.nearestTo(kept, own);
  // Spectra in floats are too coarse to show a rounding.
  const auto [first, last] = ownSamples(piece);
  own_rounded_ =
      own_rounded_ && isRounding(own, stepOf(*own_), mix.empty() ? kept : mix, stepOf(*kept_), first, last);
  kept_rounded_ = kept_rounded_ && isRounding(kept, stepOf(*kept_), own, stepOf(*own_), first, last);
  for (std::vector<float>& wave : own) {
    wave.erase(wave.begin(), wave.begin() + skipped * grid.hop());
    wave.resize((frames.size() + 1) * grid.hop());
  }
  if (!residue_) residue_.emplace(grid, own.size(), std::min(own_->rate(), kept_->rate()));
  if (had_equal_sound_) residue_->expectNoNoise();
  residue_->add(grid.tiles(own, mixed.empty() ? piece.spectrograms(*kept_, rate_) : mixed, skipped), frames);

  const double from = frames.front().time;
  const double to = frames.back().time + hop_seconds;
  account_.seconds += to - from;
  account_.own_bits += own_->bits() > 0 ? INFINITY : own_->codedBits(from - shift, to - shift);
  account_.kept_bits += kept_->bits() > 0 ? INFINITY : kept_->codedBits(from, to);
}

SoundFinding TrackPair::finish() {
  SoundFinding finding;
  if (residue_) residue_->finish();
  const SoundEvidence evidence = residue_ ? residue_->evidence() : SoundEvidence();
  const std::string other = "other sound at " + clockTime(evidence.other_sound.value_or(own_->start()));
  if (evidence.unlike) return {.own = {other}, .kept = {other}, .differs = true, .unlike = true};
  finding.differs = evidence.other_sound.has_value();
  if (shifted_) finding.own.emplace_back("its sound shifted against the picture");
  if (!residue_) return finding;

  const bool more_channels = own_->channels() > std::max<size_t>(2, kept_->channels()) ||
                             (evidence.own_wider && kept_->channels() == 1);
  const bool fewer_channels =
      own_->channels() < kept_->channels() && downmix_.lostShare() > kLeastOwnChannelShare;
  account_.shared_bits = evidence.shared_bits;
  account_.joint_bits = evidence.joint_bits;
  account_.residue_share = evidence.residue_share;
  account_.kept_richer = fewer_channels || evidence.kept_more_bands;
  SoundLineage lineage = had_equal_sound_ ? SoundLineage::kEqual : lineageOf(account_);
  if (own_rounded_ != kept_rounded_ && own_->channels() == kept_->channels())
    lineage = own_rounded_ ? SoundLineage::kOwnChild : SoundLineage::kOwnParent;
  // The further channels may have been made up from the own ones, and their bits say nothing about those.
  const bool maybe_upmix = !evidence.kept_more_bands &&
                           (fewer_channels || kept_->channels() > std::max<size_t>(2, own_->channels()));
  if (maybe_upmix && (lineage == SoundLineage::kEqual || lineage == SoundLineage::kOwnChild))
    lineage = SoundLineage::kEither;
  const bool own_richer = more_channels || evidence.own_more_bands;

  if (more_channels) finding.own.emplace_back("more sound channels");
  if (evidence.own_wider && !more_channels) finding.own.emplace_back("other sound on the left and right");
  if (evidence.own_more_bands) finding.own.emplace_back("sound of more bandwidth");
  if (evidence.other_sound && finding.own.empty() && lineage != SoundLineage::kOwnParent)
    finding.own.push_back(other);
  if (own_->bits() > 0) {
    const bool finer = own_->bits() > kept_->bits() || own_->rate() > kept_->rate();
    if (kept_->bits() == 0) {
      finding.own.emplace_back("lossless sound");
    } else if (finer || !own_rounded_) {
      finding.own.emplace_back(finer || kept_rounded_ ? "finer lossless sound"
                                                      : "lossless sound that may be the better");
    }
  } else if (finding.own.empty() && lineage != SoundLineage::kEqual && lineage != SoundLineage::kOwnChild) {
    finding.own.emplace_back(lineage == SoundLineage::kOwnParent ? "better sound"
                                                                 : "sound that may be the better");
    finding.only_lineage = lineage == SoundLineage::kEither;
  }

  if (fewer_channels) finding.kept.emplace_back("more sound channels");
  if (evidence.kept_more_bands || lineage == SoundLineage::kOwnChild)
    finding.kept.emplace_back("better sound");
  finding.lead = own_richer != account_.kept_richer ? own_richer - account_.kept_richer
                 : own_richer                       ? 0
                              : (lineage == SoundLineage::kOwnParent) - (lineage == SoundLineage::kOwnChild);
  finding.recoded = lineage == SoundLineage::kOwnChild && finding.own.empty();
  return finding;
}

}  // namespace micc
