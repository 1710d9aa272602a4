#include "libmicc/video/fourier.h"

#include <gtest/gtest.h>

#include <numbers>
#include <random>
#include <vector>

namespace micc {
namespace {

using Values = std::vector<std::complex<float>>;

void expectSpectrumOf(const Values& values, const Values& spectrum) {
  for (size_t bin = 0; bin < spectrum.size(); ++bin) {
    std::complex<double> sum;
    for (size_t at = 0; at < values.size(); ++at)
      sum += std::complex<double>(values[at]) *
             std::polar(1.0, -2 * std::numbers::pi * bin * at / values.size());
    ASSERT_LT(std::abs(sum - std::complex<double>(spectrum[bin])), 1e-3) << bin << " of " << values.size();
  }
}

TEST(Fourier, BothKindsAgreeWithTheDefinitionAndComeBack) {
  std::mt19937 random(1);
  std::normal_distribution<float> normal;
  for (const int size : {8, 16, 32, 64, 256}) {
    Values values(size);
    for (auto& value : values) value = {normal(random), normal(random)};
    Fourier complex(size);
    Values spectrum = values;
    complex.forward(spectrum, spectrum);
    expectSpectrumOf(values, spectrum);
    complex.inverse(spectrum, spectrum);
    for (int at = 0; at < size; ++at) ASSERT_LT(std::abs(spectrum[at] / (1.0F * size) - values[at]), 1e-5);

    RealFourier real(size);
    std::vector<float> samples(size);
    spectrum.resize(real.bins());
    for (const int given : {size, size - 3}) {
      for (int at = 0; at < size; ++at) values[at] = samples[at] = at < given ? normal(random) : 0;
      real.forward(std::span(samples).first(given), spectrum);
      expectSpectrumOf(values, spectrum);
      real.inverse(spectrum, samples);
      for (int at = 0; at < size; ++at) ASSERT_NEAR(samples[at] / size, values[at].real(), 1e-5) << size;
    }
  }
  EXPECT_THROW(Fourier(100), std::invalid_argument);
}

}  // namespace
}  // namespace micc
