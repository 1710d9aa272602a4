#include "libmicc/dups/sound_residue.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "libmicc/io/quantile.h"

namespace micc {
namespace {

// From 60 Hz to 4 kHz in bands of 125 Hz. Higher up, coders replace waveforms with noise.
constexpr size_t kFirstResidueBin = 2;
constexpr size_t kBinsPerBand = 4;
constexpr size_t kResidueBands = 32;
constexpr size_t kEndResidueBin = kFirstResidueBin + kResidueBands * kBinsPerBand;
// Up to 1 kHz, where a voice has its power.
constexpr size_t kVoiceBands = 8;

// In spectra to either side. The residue is averaged over a syllable, and coding noise spreads further.
constexpr size_t kGainReach = 2;
constexpr size_t kResidueReach = 3;
constexpr size_t kMaskReach = 4;
// The share of a band's power that brings noise to its neighbours.
constexpr float kMaskSpread = 0.3F;
// A band's noise is judged by this quantile over time, which falls in the pauses of a voice.
constexpr double kPauseQuantile = 0.25;
// Coders spend most on low bands. One with this many times the noise of a higher one holds a steady sound.
constexpr float kMostNoiseFall = 3;
// A residue 30 dB below the whole sound does not count, nor does one 80 dB below full scale.
constexpr float kNegligibleShare = 1e-3F;
constexpr float kNegligiblePower = 1e-8F;
// A sound is added if the residue is this many times the noise, for a quarter of a second in all.
constexpr float kClearResidue = 5;
constexpr size_t kLeastAddedSpectra = 16;
// With more noise than this share in the voice's bands, nothing can be ruled out.
constexpr float kMostVoiceNoise = 0.3F;

// Keeps divisors above zero.
constexpr float kTiny = 1e-20F;

using BandPowers = std::array<float, kResidueBands>;

float totalOf(const BandPowers& powers, size_t bands = kResidueBands) {
  return std::accumulate(powers.begin(), powers.begin() + bands, 0.0F);
}

// Calls visit() with the numbers within `reach` of `middle`.
template <typename Visit>
void forNeighbours(size_t middle, size_t reach, size_t count, Visit visit) {
  for (size_t i = middle - std::min(middle, reach); i < std::min(count, middle + reach + 1); ++i) visit(i);
}

// A fixed filter, a delay of part of a sample and a changing volume add no sound.
void fitTo(const std::vector<WaveSpectrum>& own, std::vector<WaveSpectrum>& kept) {
  std::vector<float> shared(own.size());
  std::vector<float> power(own.size());
  for (size_t bin = kFirstResidueBin; bin < kEndResidueBin; ++bin) {
    std::complex<float> response = 0;
    float weight = kTiny;
    for (size_t i = 0; i < own.size(); ++i) {
      response += own[i][bin] * std::conj(kept[i][bin]);
      weight += std::norm(kept[i][bin]);
    }
    response /= weight;
    for (size_t i = 0; i < own.size(); ++i) {
      kept[i][bin] *= response;
      shared[i] += (own[i][bin] * std::conj(kept[i][bin])).real();
      power[i] += std::norm(kept[i][bin]);
    }
  }
  for (size_t i = 0; i < own.size(); ++i) {
    float gain = 0;
    float weight = kTiny;
    forNeighbours(i, kGainReach, own.size(), [&](size_t near) {
      gain += shared[near];
      weight += power[near];
    });
    for (std::complex<float>& bin : kept[i]) bin *= gain / weight;
  }
}

// The power of value(spectrum, bin) in each band, averaged over time.
template <typename Value>
std::vector<BandPowers> bandPowers(size_t count, size_t reach, Value value) {
  std::vector<BandPowers> means(count);
  for (size_t i = 0; i < count; ++i) {
    BandPowers powers = {};
    for (size_t bin = kFirstResidueBin; bin < kEndResidueBin; ++bin)
      powers[(bin - kFirstResidueBin) / kBinsPerBand] +=
          std::norm(value(i, bin)) / static_cast<float>(2 * reach + 1);
    forNeighbours(i, reach, count, [&](size_t near) {
      for (size_t band = 0; band < kResidueBands; ++band) means[near][band] += powers[band];
    });
  }
  return means;
}

// What a coder would leave: in each band a share of the sound, and no less in its dips than usual.
std::vector<BandPowers> expectedNoise(const std::vector<BandPowers>& residue,
                                      const std::vector<BandPowers>& sound) {
  std::vector<BandPowers> noise(sound.size());
  std::vector<float> masks(sound.size());
  std::vector<float> shares(sound.size());
  float least_share = INFINITY;
  for (size_t band = kResidueBands; band-- > 0;) {
    for (size_t i = 0; i < sound.size(); ++i) {
      masks[i] = kTiny;
      forNeighbours(band, 1, kResidueBands,
                    [&](size_t near) { masks[i] += (near == band ? 1 : kMaskSpread) * sound[i][near]; });
      shares[i] = residue[i][band] / masks[i];
    }
    const float found = quantileOf(shares, kPauseQuantile);
    least_share = std::min(least_share, found);
    const float share = std::min(found, kMostNoiseFall * least_share);
    const float usual = quantileOf(masks, 0.5);
    for (size_t i = 0; i < sound.size(); ++i) noise[i][band] = share * std::max(masks[i], usual);
  }
  return noise;
}

// A coder that is short of bits for a moment is noisier in all bands.
bool standsOut(const BandPowers& residue, const BandPowers& noise, float whole) {
  const float floor = kNegligibleShare * whole + kNegligiblePower;
  BandPowers excess;
  for (size_t band = 0; band < kResidueBands; ++band) excess[band] = residue[band] / (noise[band] + kTiny);
  const float shortage = std::max(1.0F, quantileOf(excess, 0.5));
  for (size_t band = 0; band < kResidueBands; ++band) {
    if (residue[band] > kClearResidue * (shortage * noise[band] + floor)) return true;
  }
  return false;
}

}  // namespace

std::optional<size_t> firstAddedSound(const std::vector<WaveSpectrum>& own, std::vector<WaveSpectrum> kept) {
  const size_t count = own.size();
  if (count < kLeastAddedSpectra) return std::nullopt;
  fitTo(own, kept);
  const std::vector<BandPowers> residue =
      bandPowers(count, kResidueReach, [&](size_t i, size_t bin) { return own[i][bin] - kept[i][bin]; });
  const std::vector<BandPowers> sound =
      bandPowers(count, kMaskReach, [&](size_t i, size_t bin) { return kept[i][bin]; });
  const std::vector<BandPowers> noise = expectedNoise(residue, sound);
  std::vector<size_t> added;
  float voice_residue = 0;
  float allowed = 0;
  for (size_t i = 0; i < count; ++i) {
    const float whole = totalOf(sound[i]);
    if (standsOut(residue[i], noise[i], whole)) added.push_back(i);
    voice_residue += totalOf(residue[i], kVoiceBands);
    allowed += kMostVoiceNoise * totalOf(sound[i], kVoiceBands) +
               kClearResidue * (kNegligibleShare * whole + kNegligiblePower);
  }
  if (added.size() >= kLeastAddedSpectra) return added[0];
  return voice_residue > allowed ? std::optional<size_t>(0) : std::nullopt;
}

}  // namespace micc
