#include "libmicc/dups/sound_difference.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <numeric>

extern "C" {
#include <libavutil/tx.h>
}

#include "libmicc/video/libav.h"

namespace micc {
namespace {

// Spectra are of 32 ms, half overlapping, and are judged in blocks of about a spoken word.
constexpr size_t kSpectrumSamples = 512;
constexpr size_t kSpectrumStep = kSpectrumSamples / 2;
constexpr size_t kSpectraPerBlock = 24;
// Bands, in bins of 31 Hz. Coders keep the power of the last, but may replace its waveform with noise.
constexpr std::array<size_t, 5> kBandEdges = {1, 16, 48, 112, 240};
// 70 dB below full scale.
constexpr double kSilentPower = 1e-7;
// A bin is surplus as far as it is this much above the other sound's.
constexpr float kBinSlack = 1.5F;
// The share of the power that may be surplus. Bin by bin, two unrelated noises have about 0.2, and coders
// at low bit rates half of that. Pooled over neighbours, noise evens out, and a quiet voice stands out.
constexpr double kMostFineSurplus = 0.14;
constexpr double kMostPooledSurplus = 0.02;
// A band counts as having at least this share of the whole power, since coders neglect what is masked.
constexpr double kMaskedShare = 0.02;
// A recode may be louder or softer by this factor.
constexpr double kMostGain = 8;
// A steady tone fits about as well at many lags.
constexpr double kClearlyBetterFit = 1.005;

using Spectra = std::vector<std::vector<float>>;

// The sum of term(own bin, kept bin) over a range of bins in all spectra.
template <typename Term>
double sumOverBins(const Spectra& own, const Spectra& kept, size_t first, size_t end, Term term) {
  double sum = 0;
  for (size_t i = 0; i < own.size(); ++i) {
    for (size_t bin = first; bin < end; ++bin) sum += term(own[i][bin], kept[i][bin]);
  }
  return sum;
}

// Each bin becomes the root mean square of its neighbours in time and pitch.
Spectra pooled(const Spectra& spectra) {
  constexpr size_t kReach = 2;
  Spectra result = spectra;
  for (size_t i = 0; i < spectra.size(); ++i) {
    const std::vector<float>& before = spectra[i - (i > 0)];
    const std::vector<float>& after = spectra[i + (i + 1 < spectra.size())];
    std::vector<float> powers(before.size() + 2 * kReach);
    for (size_t bin = 0; bin < before.size(); ++bin)
      powers[bin + kReach] =
          before[bin] * before[bin] + spectra[i][bin] * spectra[i][bin] + after[bin] * after[bin];
    for (size_t bin = 0; bin < before.size(); ++bin) {
      const float* first = powers.data() + bin;
      result[i][bin] =
          std::sqrt(std::accumulate(first, first + 2 * kReach + 1, 0.0F) / (3 * (2 * kReach + 1)));
    }
  }
  return result;
}

bool spectraDiffer(const Spectra& own, Spectra kept) {
  if (own.empty()) return false;
  const auto ownPower = [](float a, float) { return a * a; };
  const auto keptPower = [](float, float b) { return b * b; };
  const auto inBands = [&](size_t first, size_t end, auto term) {
    return sumOverBins(own, kept, kBandEdges[first], kBandEdges[end], term);
  };
  constexpr size_t kTop = kBandEdges.size() - 2;
  const double quiet = kSilentPower * static_cast<double>(own.size());
  const double gain = std::sqrt((inBands(0, kTop, ownPower) + quiet) / (inBands(0, kTop, keptPower) + quiet));
  for (std::vector<float>& spectrum : kept) {
    for (float& bin : spectrum) bin *= static_cast<float>(std::clamp(gain, 1 / kMostGain, kMostGain));
  }
  const double floor = kMaskedShare * inBands(0, kTop + 1, ownPower) + 4 * quiet;
  const auto surplus = [](float a, float b) {
    const float above = std::max({0.0F, a - kBinSlack * b, b - kBinSlack * a});
    return above * above;
  };
  if (inBands(0, kTop, surplus) > kMostFineSurplus * (inBands(0, kTop, ownPower) + floor)) return true;
  const Spectra own_pooled = pooled(own);
  const Spectra kept_pooled = pooled(kept);
  for (size_t band = 0; band < kTop; ++band) {
    if (sumOverBins(own_pooled, kept_pooled, kBandEdges[band], kBandEdges[band + 1], surplus) >
        kMostPooledSurplus * (inBands(band, band + 1, ownPower) + floor))
      return true;
  }
  return inBands(kTop, kTop + 1, ownPower) >
         kBinSlack * kBinSlack * inBands(kTop, kTop + 1, keptPower) + floor;
}

std::vector<float> magnitudesOf(const WaveSpectrum& spectrum) {
  std::vector<float> magnitudes(spectrum.size());
  for (size_t bin = 0; bin < magnitudes.size(); ++bin) magnitudes[bin] = std::sqrt(std::norm(spectrum[bin]));
  return magnitudes;
}

double meanPower(std::span<const float> samples) {
  double sum = 0;
  for (const float sample : samples) sum += sample * sample;
  return sum / static_cast<double>(samples.size());
}

}  // namespace

SoundTransform::SoundTransform(int size)
    : size_(size), context_(nullptr, [](AVTXContext* context) { av_tx_uninit(&context); }) {
  AVTXContext* context = nullptr;
  const float scale = 1;
  av_tx_init(&context, &transform_, AV_TX_FLOAT_FFT, 0, size, &scale, AV_TX_UNALIGNED);
  context_.reset(allocated(context));
}

std::vector<std::complex<float>> SoundTransform::operator()(std::vector<std::complex<float>> values) const {
  values.resize(size_);
  std::vector<std::complex<float>> result(size_);
  transform_(context_.get(), result.data(), values.data(), sizeof(values[0]));
  return result;
}

// The window is Hann's, scaled so that the squares of a spectrum's bins add up to the sound's mean power.
SoundComparer::SoundComparer() : long_(kLongest), short_(kSpectrumSamples) {
  for (size_t i = 0; i < kSpectrumSamples; ++i) {
    const double sine = std::sin(std::numbers::pi * (static_cast<double>(i) + 0.5) / kSpectrumSamples);
    window_.push_back(static_cast<float>(sine * sine * std::sqrt(16.0 / 3) / kSpectrumSamples));
  }
}

size_t SoundComparer::align(std::span<const float> own, std::span<const float> kept) const {
  const size_t middle = (kept.size() - own.size()) / 2;
  if (own.empty() || meanPower(own) < kSilentPower) return middle;
  std::vector<std::complex<float>> product = long_({own.begin(), own.end()});
  const std::vector<std::complex<float>> other = long_({kept.begin(), kept.end()});
  for (size_t i = 0; i < product.size(); ++i) product[i] *= std::conj(other[i]);
  const std::vector<std::complex<float>> correlation = long_(std::move(product));

  const auto length = static_cast<double>(own.size());
  double energy = (meanPower(kept.first(own.size())) + kSilentPower) * length;
  size_t best = middle;
  double best_fit = 0;
  for (size_t lag = 0;; ++lag) {
    const double favour = lag == middle ? kClearlyBetterFit : 1;
    const double fit = favour * std::abs(correlation[lag].real()) / std::sqrt(energy);
    if (fit > best_fit) std::tie(best, best_fit) = std::pair(lag, fit);
    if (lag + own.size() == kept.size()) return best;
    energy += kept[lag + own.size()] * kept[lag + own.size()];
    energy -= kept[lag] * kept[lag];
  }
}

WaveSpectrum SoundComparer::spectrum(std::span<const float> samples) const {
  std::vector<std::complex<float>> values(kSpectrumSamples);
  for (size_t i = 0; i < kSpectrumSamples; ++i) values[i] = samples[i] * window_[i];
  values = short_(std::move(values));
  values.resize(kBandEdges.back());
  return values;
}

template <typename Visit>
void SoundComparer::forAudibleSpectra(std::span<const float> own, std::span<const float> kept,
                                      Visit visit) const {
  for (size_t at = 0; at + kSpectrumSamples <= own.size(); at += kSpectrumStep) {
    if (meanPower(own.subspan(at, kSpectrumSamples)) >= kSilentPower)
      visit(at, spectrum(own.subspan(at)), spectrum(kept.subspan(at)));
  }
}

std::optional<size_t> SoundComparer::firstDifference(std::span<const float> own,
                                                     std::span<const float> kept) const {
  if (const std::optional<size_t> at = firstOtherSpectrum(own, kept)) return at;
  std::vector<size_t> starts;
  std::vector<WaveSpectrum> own_spectra;
  std::vector<WaveSpectrum> kept_spectra;
  forAudibleSpectra(own, kept, [&](size_t at, WaveSpectrum own_spectrum, WaveSpectrum kept_spectrum) {
    starts.push_back(at);
    own_spectra.push_back(std::move(own_spectrum));
    kept_spectra.push_back(std::move(kept_spectrum));
  });
  std::optional<size_t> added = firstAddedSound(own_spectra, kept_spectra);
  if (!added) added = firstAddedSound(kept_spectra, std::move(own_spectra));
  return added ? std::optional(starts[*added]) : std::nullopt;
}

std::optional<size_t> SoundComparer::firstOtherSpectrum(std::span<const float> own,
                                                        std::span<const float> kept) const {
  constexpr size_t kBlockSamples = kSpectraPerBlock * kSpectrumStep;
  for (size_t block = 0; block < own.size(); block += kBlockSamples) {
    // The last block reaches back to be whole: a few spectra alone are too noisy.
    const size_t start = std::min(block, own.size() - std::min(own.size(), kBlockSamples + kSpectrumStep));
    Spectra own_spectra;
    Spectra kept_spectra;
    const size_t length = std::min(kBlockSamples + kSpectrumStep, own.size() - start);
    forAudibleSpectra(own.subspan(start, length), kept.subspan(start),
                      [&](size_t, const WaveSpectrum& own_spectrum, const WaveSpectrum& kept_spectrum) {
                        own_spectra.push_back(magnitudesOf(own_spectrum));
                        kept_spectra.push_back(magnitudesOf(kept_spectrum));
                      });
    if (spectraDiffer(own_spectra, std::move(kept_spectra))) return start;
  }
  return std::nullopt;
}

}  // namespace micc
