#include "libmicc/proof/sound_noise.h"

#include <algorithm>
#include <cmath>

#include "libmicc/io/quantile.h"

namespace micc {
namespace {

using Eigen::ArrayXf;
using Eigen::Index;

// Coders neglect a band that is this far below the whole of its frame.
constexpr float kMaskedByFrame = 3e-3F;
// The share of a band's power that brings noise to the next band, and to the same band of other channels.
constexpr float kNextBandShare = 0.3F;
constexpr float kOtherChannelShare = 0.03F;
// A band that is replaced with noise leaves twice its power, give or take.
constexpr float kMostResidueOfBand = 3;
// With more residue than this share of the sound, a voice could hide in it.
constexpr float kMostResidueOfWaveform = 0.6F;
// A coder whose good frames are clean may not leave more than this.
constexpr float kMostResidueOfCleanCoder = 0.2F;
// A coder's worst frame is this many times as noisy as those at the quantile.
constexpr float kWorstFrame = 150;
constexpr double kBadFrameQuantile = 0.8;
// An added noise leaves these frames alone, unless it fills nearly all of the window.
constexpr double kGoodFrameQuantile = 0.15;
// Coders drop much more than they add.
constexpr float kDroppedToAdded = 10;
// Two powers that are this far apart are not the same.
constexpr float kPlainlyMore = 4;

// In our bands: a third of an octave.
constexpr Index kWidestCoderBand = 4;

// A steady sound is there in each part of a window.
constexpr Index kSteadyParts = 4;
constexpr Index kLeastSteadyFrames = 8;

// The model of a coder's noise, fitted to recodes by five codecs with and without a faint voice. Noise grows
// with this power of the sound in the tile, plus these shares of the next bands, all channels and the whole
// frame.
constexpr float kNoiseExponent = 0.62F;
constexpr float kNoiseOfNextBand = 0.1F;
constexpr float kNoiseOfChannels = 0.5F;
constexpr float kNoiseOfFrame = 1e-3F;
// The logarithm of a band's noise is seldom this much higher in a whole window than in a part of it.
constexpr float kMostNoiseDrift = 1;
// Nor is it often this much higher in a tile than in its frame. What is more must not raise the frame's term.
constexpr float kMostNoiseOfTile = 1.5F;
// 90 dB below full scale, so that silence has a logarithm.
constexpr float kLeastPower = 1e-9F;
// Tiles are pooled with this share of the next bands.
constexpr float kPooledBandShare = 0.6F;
// In standard deviations: the residue that starts to count where a voice is strongest, and elsewhere.
constexpr float kVoiceDeviations = 2;
constexpr float kOtherDeviations = 4.5F;
constexpr float kLeastNoiseVariance = 0.02F;
// A residue counts in full from this share of its frame on.
constexpr float kPlainShareOfFrame = 0.003F;
// The floors are made for a coder whose usual frame has this share of noise, and sink with a cleaner one's.
constexpr float kUsualNoiseShare = 3e-4F;
// A coder stumbles for a frame or two, and a voice lasts. So no frame counts for more than this.
constexpr float kMostFaintEvidence = 7;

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
  sums *= 1 / static_cast<float>(2 * reach + 1);
  return sums;
}

BandTable withNextBands(const BandTable& table, float share) {
  BandTable sums = table;
  const Index rows = table.rows() - 1;
  sums.topRows(rows) += share * table.bottomRows(rows);
  sums.bottomRows(rows) += share * table.topRows(rows);
  return sums;
}

// Up to the highest one that the own sound has not lost.
Index codedBands(const ResidueTiles& channel, const ResidueSetting& setting) {
  const ArrayXf own = sumsOfBands(channel.own);
  const ArrayXf lost =
      sumsOfBands(channel.kept) / kPlainlyMore + setting.silence * static_cast<float>(channel.own.cols());
  Index bands = own.size();
  while (bands > setting.waveform_bands && own[bands - 1] <= lost[bands - 1]) --bands;
  return bands;
}

ArrayXf meansOfBands(const Eigen::Ref<const BandTable>& table) {
  return sumsOfBands(table) / static_cast<float>(table.cols());
}

// Each band's mean in that part of the frames where it is lowest.
ArrayXf leastMeansOfBands(const Eigen::Ref<const BandTable>& table) {
  const Index part = std::max(table.cols() / kSteadyParts, kLeastSteadyFrames);
  if (part >= table.cols()) return meansOfBands(table);
  ArrayXf least = meansOfBands(table.rightCols(part));
  for (Index first = 0; first + part < table.cols(); first += part)
    least = least.min(meansOfBands(table.middleCols(first, part)));
  return least;
}

template <typename Found, typename Most>
float excessOf(const Found& found, const Most& most) {
  return (found / most - 1).max(0).sum();
}

}  // namespace

bool hasMoreBands(const ArrayXf& powers, const ArrayXf& others, float silence) {
  const auto from = [](const ArrayXf& spectrum, Index band) {
    return spectrum.tail(spectrum.size() - band).sum();
  };
  for (Index band = kWidestCoderBand; band < powers.size(); ++band) {
    const float top = from(powers, band);
    // Opus spreads the power of its own wide bands evenly over them, beyond where the sound ended. That adds
    // none.
    const float added = from(powers, band - kWidestCoderBand) - from(others, band - kWidestCoderBand);
    if (top > kPlainlyMore * from(others, band - 1) + silence && added > top / 2) return true;
  }
  return false;
}

ArrayXf plainEvidence(const ResidueTiles& channel, const ResidueSetting& setting) {
  const Index frames = channel.own.cols();
  const Index low = setting.waveform_bands;
  const Index high = channel.own.rows() - low;
  const Index coded_high = codedBands(channel, setting) - low;
  const float silence = setting.silence;
  const BandTable own = overTime(channel.own, 1);
  const BandTable kept = overTime(channel.kept, 1);
  const BandTable residue = overTime(channel.residue.topRows(low), 1);
  // Only what both have can mask, or an added sound would excuse itself.
  const BandTable both =
      overTime(own.min(kept) + kOtherChannelShare * setting.all_channels, 2 + setting.smear);
  const BandTable mask = withNextBands(both, kNextBandShare);

  ArrayXf floors(frames);
  std::vector<float> shares(frames);
  for (Index frame = 0; frame < frames; ++frame) {
    floors[frame] = kMaskedByFrame * both.col(frame).sum();
    shares[frame] = residue.col(frame).sum() / (both.col(frame).head(low).sum() + floors[frame] + silence);
  }
  const float roughness =
      setting.noiseless ? 0 : std::min(1.0F, kWorstFrame * quantileOf(shares, kBadFrameQuantile));
  const float most_share = std::clamp(kWorstFrame * quantileOf(shares, kGoodFrameQuantile),
                                      kMostResidueOfCleanCoder, kMostResidueOfWaveform);

  ArrayXf evidence(frames);
  ArrayXf allowed(low + high);
  ArrayXf lasting(low + high);
  for (Index frame = 0; frame < frames; ++frame) {
    allowed = kMostResidueOfBand * mask.col(frame) + floors[frame];
    // FFmpeg's AAC coder now and then leaves a click in the high bands, so there a sound must last three
    // frames.
    lasting = own.col(frame);
    for (Index at = std::max<Index>(frame - 1, 0);
         at <= std::min(frame + 1, frames - 1) && !setting.noiseless; ++at)
      lasting.tail(high) = lasting.tail(high).min(channel.own.col(at).tail(high));
    evidence[frame] = excessOf(lasting, kept.col(frame) + allowed + silence);
    if (frame <= setting.first_inner || frame + 1 >= setting.end_inner) continue;
    evidence[frame] += excessOf(residue.col(frame), roughness * allowed.head(low) + silence);
    evidence[frame] += excessOf(kept.col(frame).segment(low, coded_high),
                                kDroppedToAdded * (allowed.segment(low, coded_high) + silence));
    const Index voice = 2 * setting.voice_bands;
    const float most =
        most_share * both.col(frame).segment(1, voice).sum() + kDroppedToAdded * (floors[frame] + silence);
    evidence[frame] += std::max(0.0F, residue.col(frame).segment(1, voice).sum() / most - 1);
  }
  return evidence;
}

// The logarithm of the noise is fitted as a term for the sound in the tile, one for the band and one for the
// frame.
ArrayXf faintEvidence(const ResidueTiles& channel, const ResidueSetting& setting) {
  ArrayXf evidence = ArrayXf::Zero(channel.own.cols());
  const Index first = setting.first_inner;
  const Index frames = setting.end_inner - first;
  const Index bands = setting.waveform_bands;
  const Index voice = setting.voice_bands;
  if (frames <= 0) return evidence;
  const auto part = [&](const BandTable& table) { return table.block(0, first, bands, frames); };
  const BandTable whole =
      overTime(channel.own.min(channel.kept).middleCols(first, frames).colwise().sum(), 3);
  BandTable surprise = part(channel.residue);
  BandTable sound = withNextBands(((part(channel.own) + part(channel.kept) - surprise) / 2).max(0) +
                                      kNoiseOfChannels * part(setting.all_channels),
                                  kNoiseOfNextBand);
  if (setting.smear > 0) sound = (sound + overTime(sound, setting.smear)) / 2;
  BandTable weights = overTime(surprise, 1);
  const ArrayXf shares = (surprise.colwise().sum() / (whole + setting.silence)).transpose();
  const float roughness = std::min(1.0F, quantileOf(shares, 0.5) / kUsualNoiseShare);
  for (Index frame = 0; frame < frames; ++frame) {
    sound.col(frame) += kNoiseOfFrame * whole(frame) + kLeastPower;
    surprise.col(frame) += (roughness * kNoiseOfFrame * whole(frame) + kLeastPower) / 3;
    weights.col(frame) *= 1 / (roughness * kPlainShareOfFrame * whole(frame) + setting.silence);
  }
  surprise = surprise.log() - kNoiseExponent * sound.log();
  surprise.colwise() -= meansOfBands(surprise);
  // A voice would raise the frame's term if its own bands had a say.
  for (auto column : surprise.colwise()) {
    const auto others = column.tail(bands - voice);
    column -= others.min(others.mean() + kMostNoiseOfTile).mean();
  }
  // A sound that lasts for half of the window has raised its band's term by half, and would hide behind it.
  surprise.colwise() -= (leastMeansOfBands(surprise) + kMostNoiseDrift).min(0).eval();
  surprise = overTime(withNextBands(surprise, kPooledBandShare), 1);
  // Nothing that is added makes the residue smaller, so the lower half tells the spread.
  surprise /= std::sqrt(2 * surprise.min(0).square().mean() + kLeastNoiseVariance);
  // The lowest band lies under most voices, and coders filter it.
  ArrayXf deviations = ArrayXf::Constant(bands, kOtherDeviations);
  deviations.segment(1, voice - 1) = kVoiceDeviations;
  surprise.colwise() -= deviations;
  evidence.segment(first, frames) =
      (surprise.max(0) * weights.min(1)).colwise().sum().min(kMostFaintEvidence).transpose();
  return evidence;
}

bool hasSteadySound(const ResidueTiles& channel, const ResidueSetting& setting, const ArrayXf& widths) {
  const Index frames = setting.end_inner - setting.first_inner;
  if (frames < kSteadyParts * kLeastSteadyFrames) return false;
  const auto inner = [&](const BandTable& table) { return table.middleCols(setting.first_inner, frames); };
  const ArrayXf own = meansOfBands(inner(channel.own));
  const ArrayXf kept = meansOfBands(inner(channel.kept));
  const ArrayXf residue = meansOfBands(inner(channel.residue));
  const ArrayXf steady = leastMeansOfBands(inner(channel.residue));
  const ArrayXf sound = own.min(kept) + setting.silence;
  const Index bands = codedBands(channel, setting);
  for (Index band = 0; band < bands; ++band) {
    // A coder's noise is as dense as in the bands nearby, or is the same share of the sound. A tone may lie
    // in two.
    float noise = 0;
    for (const Index near : {band - 2, band + 2}) {
      if (near >= 0 && near < own.size())
        noise =
            std::max(noise, residue[near] * std::max(widths[band] / widths[near], sound[band] / sound[near]));
    }
    // A sound that is added brings its power along, though a faint one can lose some to the sound that it
    // meets.
    if (steady[band] > kPlainlyMore * noise + kNoiseOfFrame * sound.sum() &&
        std::abs(own[band] - kept[band]) > residue[band] / kPlainlyMore)
      return true;
  }
  return false;
}

}  // namespace micc
