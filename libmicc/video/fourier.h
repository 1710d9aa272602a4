// Discrete Fourier transforms, by FFmpeg's av_tx. No call allocates, so an object serves one thread at a
// time. Nothing is normalised: forward and then inverse multiplies by the size. Input that is shorter than it
// should be is padded with zeros. Input and output may be the same array.
#pragma once

#include <complex>
#include <memory>
#include <span>

namespace micc {

class FourierPlan;

class Fourier {
 public:
  // `size` is a power of two, at least 4.
  explicit Fourier(int size);
  Fourier(Fourier&&) noexcept;
  ~Fourier();

  int size() const { return size_; }

  // Both have size() values on each side.
  void forward(std::span<const std::complex<float>> values, std::span<std::complex<float>> spectrum);
  void inverse(std::span<const std::complex<float>> spectrum, std::span<std::complex<float>> values);

 private:
  int size_;
  std::unique_ptr<FourierPlan> forward_;
  std::unique_ptr<FourierPlan> inverse_;
};

// For real values, in about half the time.
class RealFourier {
 public:
  // `size` is a power of two, at least 8.
  explicit RealFourier(int size);
  RealFourier(RealFourier&&) noexcept;
  ~RealFourier();

  int size() const { return size_; }
  // From 0 to half the sample rate.
  int bins() const { return size_ / 2 + 1; }

  // size() values, and bins() in the spectrum.
  void forward(std::span<const float> values, std::span<std::complex<float>> spectrum);
  void inverse(std::span<const std::complex<float>> spectrum, std::span<float> values);

 private:
  int size_;
  std::unique_ptr<FourierPlan> forward_;
  std::unique_ptr<FourierPlan> inverse_;
};

}  // namespace micc
