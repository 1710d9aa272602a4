#include "libmicc/proof/sound_residue.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "libmicc/io/quantile.h"

namespace micc {
namespace {

using Eigen::ArrayXf;
using Eigen::Index;

// About 3.5 s are judged together: long enough to learn a coder's noise, and short enough for it to hold.
constexpr Index kWindowFrames = 160;
// To either side, for the means over time.
constexpr Index kContextFrames = 4;
// A voice has its power below the first. Above the second, coders may keep only the power of each band.
constexpr double kVoiceHertz = 1500;
constexpr double kWaveformHertz = 3400;

// 80 dB below full scale.
constexpr float kSilentBandPower = 1e-8F;
// Coders neglect a band that is this far below the whole of its frame, or below the track's mean.
constexpr float kMaskedByFrame = 3e-3F;
constexpr float kMaskedByTrack = 1e-4F;
// The share of its power that brings noise to the next band, and to the same band of other channels.
constexpr float kNextBandShare = 0.3F;
constexpr float kOtherChannelShare = 0.03F;

// A band that is replaced with noise leaves twice its power.
constexpr float kMostResidueOfBand = 3;
// With a residue of this share where a voice would be, one could hide in it.
constexpr float kMostResidueOfVoice = 0.6F;
// A coder's worst moments are this many times as noisy as its bad ones.
constexpr float kWorstMoment = 100;
// Coders drop much more than they add.
constexpr float kDroppedToAdded = 10;

// Coding noise grows with this power of the sound.
constexpr float kNoiseExponent = 0.55F;
// In standard deviations of the logarithm of the noise.
constexpr float kFaintDeviations = 3;

// Each frame's evidence counts as far as it is above the first. A sum above the others is other sound.
constexpr float kEvidenceByChance = 0.25F;
constexpr float kPlainEvidence = 4;
constexpr float kFaintEvidence = 28;

// Waveforms with a lower squared correlation are not the same.
constexpr double kLeastCoherence = 0.3;
// A band with less than this share of the other sound's power has been cut off.
constexpr float kCutOffShare = 0.25F;
// A side signal 30 dB below the whole separates nothing.
constexpr float kNegligibleSide = 1e-3F;

// The mean of each column and those within `reach`. The first and last stand in for any that are missing.
BandTable overTime(const BandTable& table, Index reach) {
  BandTable sums = table;
  for (Index step = 1; step <= reach; ++step) {
    const Index outside = std::min(step, table.cols());
    const Index inside = table.cols() - outside;
    sums.leftCols(inside) += table.rightCols(inside);
    sums.rightCols(inside) += table.leftCols(inside);
    sums.leftCols(outside).colwise() += table.col(0);
    sums.rightCols(outside).colwise() += table.col(table.cols() - 1);
  }
  return sums * (1 / static_cast<float>(2 * reach + 1));
}

BandTable withNextBands(const BandTable& table, float share) {
  BandTable sums = table;
  const Index rows = table.rows() - 1;
  sums.topRows(rows) += share * table.bottomRows(rows);
  sums.bottomRows(rows) += share * table.topRows(rows);
  return sums;
}

bool hasMoreBands(const ArrayXf& powers, const ArrayXf& others) {
  const float floor = kMaskedByTrack * powers.sum() + kSilentBandPower;
  return (powers - withNextBands(others, kNextBandShare) / kCutOffShare).max(0).sum() > floor;
}

void appendColumns(BandTable& table, const BandTable& more) {
  table.conservativeResize(more.rows(), table.cols() + more.cols());
  table.rightCols(more.cols()) = more;
}

constexpr std::array kTileTables = {&SoundTiles::own, &SoundTiles::kept, &SoundTiles::real,
                                    &SoundTiles::imaginary};

}  // namespace

SoundResidue::SoundResidue(const SoundGrid& grid, size_t channels)
    : widths_(grid.widths()),
      voice_bands_(grid.bandsBelow(kVoiceHertz)),
      waveform_bands_(grid.bandsBelow(kWaveformHertz)),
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
}

// One gain serves all bands, channels and times, and one phase each band: a change of volume, and a delay by
// part of a sample. Anything freer would explain away what an editor did.
std::vector<SoundResidue::Powers> SoundResidue::fitted(Index first, Index count, Index held) {
  for (size_t channel = 0; channel < channels_; ++channel) {
    const auto sums = [&](const BandTable& table) -> Eigen::ArrayXd {
      return (table.middleCols(first, count).matrix() * Eigen::VectorXf::Ones(count)).array().cast<double>();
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
  const auto gain = static_cast<float>(coherent ? both / kept : 1);
  const ArrayXf cosines = 2 * gain * (real_sums_ / shared).cast<float>();
  const ArrayXf sines = 2 * gain * (imaginary_sums_ / shared).cast<float>();

  const ArrayXf own_means = (own_sums_ / frame_count_).cast<float>();
  const ArrayXf kept_means = gain * gain * (kept_sums_ / frame_count_).cast<float>();
  evidence_.own_more_bands = hasMoreBands(own_means, kept_means);
  evidence_.kept_more_bands = hasMoreBands(kept_means, own_means);

  std::vector<Powers> powers(tiles_.size());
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

// What no coder leaves: more than the sound that both have nearby could mask.
ArrayXf SoundResidue::plainEvidence(const Powers& channel, const BandTable& all_channels,
                                    float loudness) const {
  const Index bands = channel.own.rows();
  const BandTable own = overTime(channel.own, 1);
  const BandTable kept = overTime(channel.kept, 1);
  const BandTable near = overTime(own.min(kept), 2) + kOtherChannelShare * all_channels;
  const BandTable mask = withNextBands(near, kNextBandShare);
  const BandTable residue = overTime(channel.residue, 1);
  const float silent = kSilentBandPower + kMaskedByTrack * loudness;

  // Above its highest band, the own sound may lack anything.
  const ArrayXf own_sums = own.matrix() * Eigen::VectorXf::Ones(own.cols());
  const ArrayXf kept_sums = kept.matrix() * Eigen::VectorXf::Ones(own.cols());
  Index coded = bands;
  while (coded > waveform_bands_ &&
         own_sums[coded - 1] <= kCutOffShare * kept_sums[coded - 1] + silent * static_cast<float>(own.cols()))
    --coded;
  const Index high = coded - waveform_bands_;

  ArrayXf floors(own.cols());
  std::vector<float> shares(own.cols());
  for (Index frame = 0; frame < own.cols(); ++frame) {
    floors[frame] = kMaskedByFrame * near.col(frame).sum();
    shares[frame] = residue.col(frame).head(waveform_bands_).sum() /
                    (near.col(frame).head(waveform_bands_).sum() + floors[frame] + silent);
  }
  const float roughness = noiseless_ ? 0 : std::min(1.0F, kWorstMoment * quantileOf(shares, 0.8));

  ArrayXf evidence(own.cols());
  ArrayXf allowed(bands);
  for (Index frame = 0; frame < own.cols(); ++frame) {
    const auto low = [&](const auto& column) { return column.head(waveform_bands_); };
    const auto voice = [&](const BandTable& table) {
      return table.col(frame).segment(1, voice_bands_ - 1).sum();
    };
    const auto excess = [](const auto& found, const auto& most) { return (found / most - 1).max(0).sum(); };
    allowed = kMostResidueOfBand * mask.col(frame) + floors[frame];
    evidence[frame] = excess(own.col(frame), kept.col(frame) + allowed + silent);
    if (frames_[frame].at_edge || frames_[std::max<Index>(frame - 1, 0)].at_edge ||
        frames_[std::min(frame + 1, own.cols() - 1)].at_edge)
      continue;
    const float e1 = excess(low(residue.col(frame)), roughness * low(allowed) + silent);
    const float e2 = excess(kept.col(frame).segment(waveform_bands_, high),
                            kDroppedToAdded * (allowed.segment(waveform_bands_, high) + silent));
    const float e3 = std::max(0.0F, voice(residue) / (kMostResidueOfVoice * voice(near) +
                                                      kDroppedToAdded * (floors[frame] + silent)) -
                                        1);
    evidence[frame] += e1 + e2 + e3;
  }
  return evidence;
}

// What this coder does not leave. The logarithm of its noise is fitted as a term for the band, one for the
// frame and one for the sound in the tile. A voice stands out from that fit even where it is no louder than
// the noise.
ArrayXf SoundResidue::faintEvidence(const Powers& channel, const BandTable& all_channels) const {
  ArrayXf evidence = ArrayXf::Zero(channel.own.cols());
  Index first = 0;
  Index end = channel.own.cols();
  while (first < end && frames_[first].at_edge) ++first;
  while (first < end && frames_[end - 1].at_edge) --end;
  const Index bands = voice_bands_ - 1;
  if (first == end || bands < 8) return evidence;
  const auto voice = [&](const BandTable& table) { return table.block(1, first, bands, end - first); };
  const BandTable floors =
      kMaskedByFrame *
          overTime(channel.own.min(channel.kept).middleCols(first, end - first).colwise().sum(), 3) +
      4e-10F;
  const BandTable shared =
      overTime(((voice(channel.own) + voice(channel.kept) - voice(channel.residue)) / 2).max(0), 3) +
      kOtherChannelShare * voice(all_channels);
  BandTable surprise = (voice(channel.residue).rowwise() + floors.row(0) / 10).log() -
                       kNoiseExponent * (shared.rowwise() + floors.row(0)).log();
  surprise.colwise() -= ArrayXf(surprise.rowwise().mean());
  // The lowest bands are left out of the frame's term, since a voice would raise it.
  surprise.rowwise() -= surprise.bottomRows(bands * 3 / 4).colwise().mean().eval();
  surprise = overTime(withNextBands(surprise, 0.2F), 1);
  // Nothing that is added can make the residue smaller.
  const float deviation = std::sqrt(2 * surprise.min(0).square().mean() + 0.004F);
  evidence.segment(first, end - first) =
      (surprise / deviation - kFaintDeviations).max(0).colwise().sum().transpose();
  return evidence;
}

void SoundResidue::measure(const std::vector<Powers>& powers, Index first, Index count) {
  const auto part = [&](const BandTable& table) { return table.middleCols(first, count); };
  const auto low = [&](const BandTable& table) { return part(table).topRows(waveform_bands_).sum(); };
  // By the rate-distortion function of Gaussian noise. Floats leave a residue of a millionth.
  const auto bits = [&](const BandTable& sound, const BandTable& residue) -> BandTable {
    const BandTable floor = (1e-6F * sound).colwise() + 1e-13F * widths_;
    return ((sound + floor) / (residue + floor)).max(1).log().colwise() *
           (widths_ / (2 * std::numbers::ln2_v<float>));
  };
  const auto sound = [&](const Powers& channel) -> BandTable {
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
  const float silent =
      kDroppedToAdded *
      (kSilentBandPower + kMaskedByTrack * static_cast<float>(own_sums_.sum() / frame_count_)) *
      static_cast<float>(count * waveform_bands_);
  evidence_.unlike |= !(residue <= (1 - kLeastCoherence) * std::max(own, kept) + silent);
  residue_sum_ += residue;
  evidence_.residue_share = residue_sum_ / (own_sums_.head(waveform_bands_).sum() + 1e-30);
  if (channels_ == 2) {
    // A coder takes left and right, or their sum and difference, whichever is cheaper.
    const Powers& side = powers[2];
    const BandTable mid_sound = ((sound(powers[0]) + sound(powers[1])) / 2 - sound(side)).max(0);
    const BandTable mid_residue =
        ((part(powers[0].residue) + part(powers[1].residue)) / 2 - part(side.residue)).max(0);
    shared_bits = shared_bits.min(bits(mid_sound, mid_residue) + bits(sound(side), part(side.residue)));
    // It leaves no more noise in the difference than in the sum, unless it drops the difference.
    evidence_.own_wider |= low(side.own) > low(side.kept) / 2 &&
                           low(side.residue) > 2 * mid_residue.topRows(waveform_bands_).sum() +
                                                   low(side.own) / 8 + kNegligibleSide * own + silent / 100;
  }
  evidence_.shared_bits += shared_bits.sum();
}

void SoundResidue::judge(Index count, bool last) {
  const Index held = judged_ + count + (last ? 0 : kContextFrames);
  const std::vector<Powers> powers = fitted(judged_, count, held);
  measure(powers, judged_, count);
  BandTable all_channels = BandTable::Zero(widths_.size(), held);
  if (channels_ > 1) {
    for (size_t channel = 0; channel < channels_; ++channel)
      all_channels += powers[channel].own.min(powers[channel].kept);
    all_channels = overTime(all_channels, 3);
  }
  const auto loudness = static_cast<float>(own_sums_.sum() / frame_count_ / static_cast<double>(channels_));
  for (size_t channel = 0; channel < channels_; ++channel) {
    const ArrayXf plain = plainEvidence(powers[channel], all_channels, loudness);
    const ArrayXf faint = faintEvidence(powers[channel], all_channels);
    Suspicion& suspicion = suspicions_[channel];
    for (Index frame = judged_; frame < judged_ + count; ++frame) {
      suspicion.plain = std::max(suspicion.plain + plain[frame] - kEvidenceByChance, 0.0F);
      suspicion.faint = std::max(suspicion.faint + faint[frame] - kEvidenceByChance, 0.0F);
      if (suspicion.plain <= kPlainEvidence && suspicion.faint <= kFaintEvidence) continue;
      evidence_.other_sound = std::min(evidence_.other_sound.value_or(INFINITY), frames_[frame].time);
    }
  }
  const Index done = last ? held : judged_ + count - kContextFrames;
  frames_.erase(frames_.begin(), frames_.begin() + done);
  for (SoundTiles& tiles : tiles_) {
    for (const auto table : kTileTables) tiles.*table = (tiles.*table).rightCols(std::ssize(frames_)).eval();
  }
  judged_ += count - done;
}

}  // namespace micc
