#include "libmicc/proof/sound_residue.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

namespace micc {
namespace {

using Eigen::ArrayXf;
using Eigen::Index;

// About 3.5 s are judged together: long enough to learn a coder's noise, and short enough for it to hold.
constexpr Index kWindowFrames = 160;
// To either side, for the means over time.
constexpr Index kContextFrames = 5;
// The samples from one frame of AAC to the next, at any rate.
constexpr double kCoderHop = 1024;
// A voice is strongest below the first. Above the second, coders may keep only the power of each band.
constexpr double kVoiceHertz = 600;
constexpr double kWaveformHertz = 3400;
// A band counts for nothing if it is 80 dB below full scale, or 40 dB below the mean of its track.
constexpr float kSilentBandPower = 1e-8F;
constexpr float kMaskedByTrack = 1e-4F;

// Each frame's evidence counts as far as it is above chance. A sum above the limit is other sound.
constexpr float kPlainByChance = 0.25F;
constexpr float kPlainLimit = 5;
constexpr float kFaintByChance = 0.5F;
constexpr float kFaintLimit = 28;
// A rough coder's worst stumble grows with about this power of a track's length, from the length in frames
// on.
constexpr double kFaintLimitGrowth = 0.35;
constexpr double kShortTrackFrames = 500;

// Waveforms with a lower squared correlation are not the same.
constexpr float kLeastCoherence = 0.3F;
// What tells left from right counts from this share of the whole on, and may be off by this share of itself.
constexpr float kNegligibleSide = 1e-3F;
constexpr float kMostSideResidue = 0.125F;

void appendColumns(BandTable& table, const BandTable& more) {
  table.conservativeResize(more.rows(), table.cols() + more.cols());
  table.rightCols(more.cols()) = more;
}

constexpr std::array kTileTables = {&SoundTiles::own, &SoundTiles::kept, &SoundTiles::real,
                                    &SoundTiles::imaginary};

}  // namespace

SoundResidue::SoundResidue(const SoundGrid& grid, size_t channels, int lower_rate)
    : widths_(grid.widths()),
      voice_bands_(grid.bandsBelow(kVoiceHertz)),
      waveform_bands_(grid.bandsBelow(kWaveformHertz)),
      smear_(std::clamp<Index>(std::lround(kCoderHop * grid.rate() / lower_rate / grid.hop()) - 1, 0,
                               kContextFrames)),
      channels_(channels),
      suspicions_(channels),
      own_sums_(Eigen::ArrayXd::Zero(widths_.size())),
      kept_sums_(own_sums_),
      real_sums_(own_sums_),
      imaginary_sums_(own_sums_) {}

void SoundResidue::add(const std::vector<SoundTiles>& tiles, const std::vector<Frame>& frames) {
  tiles_.resize(tiles.size());
  for (size_t i = 0; i < tiles.size(); ++i) {
    for (const auto table : kTileTables) appendColumns(tiles_[i].*table, tiles[i].*table);
  }
  frames_.insert(frames_.end(), frames.begin(), frames.end());
  // Half a window stays, so that the last one is never short.
  while (std::ssize(frames_) - judged_ >= kWindowFrames * 3 / 2) judge(kWindowFrames, false);
}

void SoundResidue::finish() {
  if (std::ssize(frames_) > judged_) judge(std::ssize(frames_) - judged_, true);
  const double length = std::max(frame_count_ / kShortTrackFrames, 1.0);
  if (most_faint_ > kFaintLimit * std::pow(length, kFaintLimitGrowth)) noteOtherSound(most_faint_time_);
}

void SoundResidue::noteOtherSound(double time) {
  evidence_.other_sound = std::min(evidence_.other_sound.value_or(time), time);
}

float SoundResidue::silence() const {
  return kSilentBandPower +
         kMaskedByTrack * static_cast<float>(own_sums_.sum() / frame_count_ / static_cast<double>(channels_));
}

// One gain serves all bands, channels and times, and one phase each band: a change of volume, and a delay by
// part of a sample. Anything freer would explain away what an editor did.
std::vector<ResidueTiles> SoundResidue::fitted(Index count, Index held) {
  for (size_t channel = 0; channel < channels_; ++channel) {
    const auto sums = [&](const BandTable& table) -> Eigen::ArrayXd {
      return sumsOfBands(table.middleCols(judged_, count)).cast<double>();
    };
    own_sums_ += sums(tiles_[channel].own);
    kept_sums_ += sums(tiles_[channel].kept);
    real_sums_ += sums(tiles_[channel].real);
    imaginary_sums_ += sums(tiles_[channel].imaginary);
  }
  frame_count_ += static_cast<double>(count);
  const Eigen::ArrayXd shared = (real_sums_.square() + imaginary_sums_.square()).sqrt() + 1e-30;
  const double own = own_sums_.head(waveform_bands_).sum();
  const double kept = kept_sums_.head(waveform_bands_).sum();
  const double both = shared.head(waveform_bands_).sum();
  const bool coherent = own * kept > 0 && both * both > kLeastCoherence * own * kept;
  // It lies between both / kept, if the own sound has all that differs, and own / both, if the kept one has.
  // Most copies keep their volume, so the nearest to 1 is taken.
  const auto gain = static_cast<float>(coherent ? std::min(std::max(both / kept, 1.0), own / both) : 1);
  const ArrayXf cosines = 2 * gain * (real_sums_ / shared).cast<float>();
  const ArrayXf sines = 2 * gain * (imaginary_sums_ / shared).cast<float>();

  const ArrayXf own_means = (own_sums_ / frame_count_).cast<float>();
  const ArrayXf kept_means = gain * gain * (kept_sums_ / frame_count_).cast<float>();
  evidence_.own_more_bands = hasMoreBands(own_means, kept_means, silence());
  evidence_.kept_more_bands = hasMoreBands(kept_means, own_means, silence());

  std::vector<ResidueTiles> powers(tiles_.size());
  for (size_t i = 0; i < tiles_.size(); ++i) {
    const SoundTiles& tiles = tiles_[i];
    powers[i].own = tiles.own.leftCols(held);
    powers[i].kept = gain * gain * tiles.kept.leftCols(held);
    powers[i].residue = (powers[i].own + powers[i].kept - tiles.real.leftCols(held).colwise() * cosines -
                         tiles.imaginary.leftCols(held).colwise() * sines)
                            .max(0);
  }
  return powers;
}

void SoundResidue::measure(const std::vector<ResidueTiles>& powers, Index count) {
  const auto part = [&](const BandTable& table) { return table.middleCols(judged_, count); };
  const auto low = [&](const BandTable& table) { return part(table).topRows(waveform_bands_).sum(); };
  // By the rate-distortion function of Gaussian noise. Floats leave a residue of a millionth.
  const auto bits = [&](const BandTable& sound, const BandTable& residue) -> BandTable {
    const BandTable floor = (1e-6F * sound).colwise() + 1e-13F * widths_;
    return ((sound + floor) / (residue + floor)).max(1).log().eval().colwise() *
           (widths_ / (2 * std::numbers::ln2_v<float>));
  };
  const auto sound = [&](const ResidueTiles& channel) -> BandTable {
    return (part(channel.own) + part(channel.kept)) / 2;
  };
  BandTable shared_bits = BandTable::Zero(widths_.size(), count);
  float own = 0;
  float kept = 0;
  float residue = 0;
  for (size_t channel = 0; channel < channels_; ++channel) {
    shared_bits += bits(sound(powers[channel]), part(powers[channel].residue));
    own += low(powers[channel].own);
    kept += low(powers[channel].kept);
    residue += low(powers[channel].residue);
  }
  const float silent = silence() * static_cast<float>(count * waveform_bands_);
  evidence_.unlike |= !(residue <= (1 - kLeastCoherence) * std::max(own, kept) + silent);
  residue_sum_ += residue;
  evidence_.residue_share = residue_sum_ / (own_sums_.head(waveform_bands_).sum() + 1e-30);
  evidence_.shared_bits += shared_bits.sum();
  if (channels_ == 2) {
    // A coder takes left and right, or their sum and difference, whichever is cheaper.
    const ResidueTiles& side = powers[2];
    const BandTable mid_sound = ((sound(powers[0]) + sound(powers[1])) / 2 - sound(side)).max(0);
    const BandTable mid_residue =
        ((part(powers[0].residue) + part(powers[1].residue)) / 2 - part(side.residue)).max(0);
    shared_bits = shared_bits.min(bits(mid_sound, mid_residue) + bits(sound(side), part(side.residue)));
    // It leaves no more noise in the difference than in the sum, unless it drops the difference.
    evidence_.own_wider |= low(side.own) > low(side.kept) / 2 &&
                           low(side.residue) > 2 * mid_residue.topRows(waveform_bands_).sum() +
                                                   kMostSideResidue * low(side.own) +
                                                   kNegligibleSide * (own + silent);
  }
  evidence_.joint_bits += shared_bits.sum();
}

void SoundResidue::weigh(const std::vector<ResidueTiles>& powers, Index count) {
  const Index held = powers[0].own.cols();
  ResidueSetting setting = {voice_bands_, waveform_bands_, 0,
                            held,         smear_,          BandTable::Zero(widths_.size(), held),
                            silence(),    noiseless_};
  while (setting.first_inner < held && frames_[setting.first_inner].at_edge) ++setting.first_inner;
  while (setting.first_inner < setting.end_inner && frames_[setting.end_inner - 1].at_edge)
    --setting.end_inner;
  for (size_t channel = 0; channel < channels_ && channels_ > 1; ++channel)
    setting.all_channels += powers[channel].own.min(powers[channel].kept);
  for (size_t channel = 0; channel < channels_; ++channel) {
    if (hasSteadySound(powers[channel], setting, widths_)) noteOtherSound(frames_[judged_].time);
    const ArrayXf plain = plainEvidence(powers[channel], setting);
    const ArrayXf faint = faintEvidence(powers[channel], setting);
    Suspicion& suspicion = suspicions_[channel];
    for (Index frame = judged_; frame < judged_ + count; ++frame) {
      suspicion.plain = std::max(suspicion.plain + plain[frame] - kPlainByChance, 0.0F);
      suspicion.faint = std::max(suspicion.faint + faint[frame] - kFaintByChance, 0.0F);
      if (!(suspicion.plain <= kPlainLimit)) noteOtherSound(frames_[frame].time);
      if (suspicion.faint <= most_faint_) continue;
      most_faint_ = suspicion.faint;
      most_faint_time_ = frames_[frame].time;
    }
  }
}

void SoundResidue::judge(Index count, bool last) {
  const Index held = judged_ + count + (last ? 0 : kContextFrames);
  const std::vector<ResidueTiles> powers = fitted(count, held);
  measure(powers, count);
  weigh(powers, count);
  const Index done = last ? held : judged_ + count - kContextFrames;
  frames_.erase(frames_.begin(), frames_.begin() + done);
  for (SoundTiles& tiles : tiles_) {
    for (const auto table : kTileTables) tiles.*table = (tiles.*table).rightCols(std::ssize(frames_)).eval();
  }
  judged_ += count - done;
}

}  // namespace micc
