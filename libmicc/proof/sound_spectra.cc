#include "libmicc/proof/sound_spectra.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <numbers>

#include "libmicc/io/cpu.h"

namespace micc {
namespace {

// A frame is the next power of two above this, so 32 to 46 ms at the usual rates. That is about as long as a
// coder's own, over which it spreads its noise.
constexpr int kMostFramesPerSecond = 32;
// Bands are multiples of this, which is about 100 Hz: as narrow as the harmonics of a voice are apart.
constexpr int kBandBins = 4;
// Higher up, a band is as wide as this part of its frequency.
constexpr int kBandsPerFrequency = 12;

using BandBins = float __attribute__((vector_size(kBandBins * sizeof(std::complex<float>))));

// One complex transform of two frames takes little longer than av_tx's real transform of one.
MICC_VECTORISED void packFrames(const float* first, const float* second, std::span<const float> window,
                                std::complex<float>* packed) {
  auto* to = reinterpret_cast<float*>(packed);
  const float* weights = window.data();
#pragma omp simd
  for (size_t i = 0; i < window.size(); ++i) {
    to[2 * i] = first[i] * weights[i];
    to[2 * i + 1] = second[i] * weights[i];
  }
}

// Each spectrum has `bins` bins, and comes out doubled. `packed` has twice as many, and then the first again.
MICC_VECTORISED void unpackSpectra(const std::complex<float>* packed, int bins,
                                   std::complex<float>* spectra) {
  for (int bin = 0; bin < bins; bin += kBandBins) {
    BandBins up;
    BandBins down;
    std::memcpy(&up, packed + bin, sizeof up);
    std::memcpy(&down, packed + 2 * bins - bin - kBandBins + 1, sizeof down);
    down = __builtin_shufflevector(down, down, 6, 7, 4, 5, 2, 3, 0, 1);
    const BandBins first = __builtin_shufflevector(up + down, up - down, 0, 9, 2, 11, 4, 13, 6, 15);
    const BandBins second = __builtin_shufflevector(up + down, down - up, 1, 8, 3, 10, 5, 12, 7, 14);
    std::memcpy(static_cast<void*>(spectra + bin), &first, sizeof first);
    std::memcpy(static_cast<void*>(spectra + bins + bin), &second, sizeof second);
  }
}

MICC_VECTORISED void halfDifference(const std::complex<float>* left, const std::complex<float>* right,
                                    std::complex<float>* side, int count) {
  const auto* a = reinterpret_cast<const float*>(left);
  const auto* b = reinterpret_cast<const float*>(right);
  auto* to = reinterpret_cast<float*>(side);
#pragma omp simd
  for (int i = 0; i < 2 * count; ++i) to[i] = (a[i] - b[i]) / 2;
}

MICC_VECTORISED void sumBands(const std::complex<float>* own, const std::complex<float>* kept,
                              std::span<const int> edges, SoundTiles& tiles, int64_t frame) {
  for (size_t band = 0; band + 1 < edges.size(); ++band) {
    BandBins own_power = {};
    BandBins kept_power = {};
    BandBins real = {};
    BandBins crossed = {};
    for (int bin = edges[band]; bin < edges[band + 1]; bin += kBandBins) {
      BandBins a;
      BandBins b;
      std::memcpy(&a, own + bin, sizeof a);
      std::memcpy(&b, kept + bin, sizeof b);
      own_power += a * a;
      kept_power += b * b;
      real += a * b;
      crossed += __builtin_shufflevector(a, -a, 1, 8, 3, 10, 5, 12, 7, 14) * b;
    }
    // All four are summed at once.
    const BandBins powers = __builtin_shufflevector(own_power, kept_power, 0, 2, 8, 10, 4, 6, 12, 14) +
                            __builtin_shufflevector(own_power, kept_power, 1, 3, 9, 11, 5, 7, 13, 15);
    const BandBins products = __builtin_shufflevector(real, crossed, 0, 2, 8, 10, 4, 6, 12, 14) +
                              __builtin_shufflevector(real, crossed, 1, 3, 9, 11, 5, 7, 13, 15);
    const BandBins halves = __builtin_shufflevector(powers, products, 0, 2, 8, 10, 4, 6, 12, 14) +
                            __builtin_shufflevector(powers, products, 1, 3, 9, 11, 5, 7, 13, 15);
    const auto row = static_cast<Eigen::Index>(band);
    tiles.own(row, frame) = halves[0] + halves[4];
    tiles.kept(row, frame) = halves[1] + halves[5];
    tiles.real(row, frame) = halves[2] + halves[6];
    tiles.imaginary(row, frame) = halves[3] + halves[7];
  }
}

}  // namespace

SoundGrid::SoundGrid(int rate)
    : rate_(rate),
      fourier_(static_cast<int>(std::bit_ceil<unsigned>(std::max(rate / kMostFramesPerSecond, 256)))),
      packed_(frameSamples() + 1),
      edges_{0} {
  // Hann's window, scaled so that the squares of the bins add up to the mean power.
  for (int i = 0; i < frameSamples(); ++i) {
    const double sine = std::sin(std::numbers::pi * i / frameSamples());
    window_.push_back(static_cast<float>(sine * sine * std::sqrt(4.0 / 3) / frameSamples()));
  }
  for (int edge = 0; edge < hop(); edges_.push_back(edge))
    edge = std::min(hop(), edge + std::max(1, edge / kBandsPerFrequency / kBandBins) * kBandBins);
  widths_.resize(std::ssize(edges_) - 1);
  for (Eigen::Index band = 0; band < widths_.size(); ++band)
    widths_[band] = static_cast<float>(edges_[band + 1] - edges_[band]);
}

int SoundGrid::bandsBelow(double hertz) const {
  return static_cast<int>(std::lower_bound(edges_.begin(), edges_.end() - 1, hertz * frameSamples() / rate_) -
                          edges_.begin());
}

void SoundGrid::transformTwo(std::span<const float> wave, int64_t frame, std::complex<float>* spectra) {
  const int64_t last = std::ssize(wave) / hop() - 2;
  packFrames(&wave[frame * hop()], &wave[std::min(frame + 1, last) * hop()], window_, packed_.data());
  const std::span whole = std::span(packed_).first(frameSamples());
  fourier_.forward(whole, whole);
  packed_.back() = packed_.front();
  unpackSpectra(packed_.data(), hop(), spectra);
  // A constant offset is no sound, and some coders remove it. The window spreads it over two bins.
  for (std::complex<float>* spectrum : {spectra, spectra + hop()}) {
    spectrum[1] += spectrum[0] / 2.0F;
    spectrum[0] = 0;
  }
}

Spectrogram SoundGrid::spectrogram(std::span<const float> wave) {
  const int64_t frames = std::ssize(wave) / hop() - 1;
  Spectrogram spectra((frames + 1) * hop());
  for (int64_t frame = 0; frame < frames; frame += 2) transformTwo(wave, frame, &spectra[frame * hop()]);
  return spectra;
}

std::vector<SoundTiles> SoundGrid::tiles(const Waves& own, std::span<const Spectrogram> kept,
                                         int64_t first_frame) {
  const int64_t frames = std::ssize(own[0]) / hop() - 1;
  const bool stereo = own.size() == 2;
  const BandTable blank = BandTable::Zero(widths_.size(), frames);
  std::vector<SoundTiles> tiles(own.size() + stereo, {blank, blank, blank, blank});
  std::vector<Spectrogram> two(own.size(), Spectrogram(frameSamples()));
  for (int64_t frame = 0; frame < frames; ++frame) {
    const auto own_at = [&](size_t channel) { return &two[channel][frame % 2 * hop()]; };
    const auto kept_at = [&](size_t channel) {
      return &kept[channel % kept.size()][(first_frame + frame) * hop()];
    };
    for (size_t channel = 0; channel < own.size(); ++channel) {
      if (frame % 2 == 0) transformTwo(own[channel], frame, own_at(channel));
      sumBands(own_at(channel), kept_at(channel), edges_, tiles[channel], frame);
    }
    if (!stereo) continue;
    halfDifference(own_at(0), own_at(1), own_at(0), hop());
    halfDifference(kept_at(0), kept_at(1), own_at(1), hop());
    sumBands(own_at(0), own_at(1), edges_, tiles[2], frame);
  }
  return tiles;
}

int SoundGrid::bestLag(std::span<const float> own, std::span<const float> kept) {
  const size_t size = std::bit_ceil(kept.size());
  RealFourier& fourier = long_fouriers_.try_emplace(size, static_cast<int>(size)).first->second;
  Spectrogram product(fourier.bins());
  Spectrogram other(fourier.bins());
  fourier.forward(kept, product);
  fourier.forward(own, other);
  // Each bin counts by the root of its power, or a hum would outweigh all that can tell one period from the
  // next.
  for (size_t bin = 0; bin < product.size(); ++bin) {
    const std::complex<float> a = product[bin];
    const std::complex<float> b = other[bin];
    const std::complex<float> both(a.real() * b.real() + a.imag() * b.imag(),
                                   a.imag() * b.real() - a.real() * b.imag());
    const float power = both.real() * both.real() + both.imag() * both.imag();
    product[bin] = both / (std::sqrt(std::sqrt(power)) + 1e-10F);
  }
  std::vector<float> fits(size);
  fourier.inverse(product, fits);
  const auto margin = static_cast<int>(kept.size() - own.size()) / 2;
  int best = margin;
  for (int lag = 0; lag <= 2 * margin; ++lag) {
    if (fits[lag] > fits[best]) best = lag;
  }
  return best - margin;
}

}  // namespace micc
