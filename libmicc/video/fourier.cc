#include "libmicc/video/fourier.h"

#include <algorithm>
#include <bit>
#include <stdexcept>

extern "C" {
#include <libavutil/mem.h>
#include <libavutil/tx.h>
}

#include "libmicc/video/libav.h"

namespace micc {

// av_tx uses vector instructions only on aligned arrays, and may overwrite its input, so it gets copies.
class FourierPlan {
 public:
  FourierPlan(AVTXType type, bool inverse, int size) {
    if (size < (type == AV_TX_FLOAT_FFT ? 4 : 8) || !std::has_single_bit<unsigned>(size))
      throw std::invalid_argument("the size of a Fourier transform must be a power of two");
    AVTXContext* context = nullptr;
    const float scale = 1;
    av_tx_init(&context, &transform_, type, inverse, size, &scale, 0);
    context_.reset(allocated(context));
    const size_t bytes = (type == AV_TX_FLOAT_FFT ? size : size / 2 + 1) * sizeof(std::complex<float>);
    for (Buffer* buffer : {&input_, &output_}) buffer->reset(allocated(av_mallocz(bytes)));
  }

  template <typename In, typename Out>
  void run(std::span<const In> input, size_t inputs, std::span<Out> output, size_t outputs) {
    if (input.size() > inputs || output.size() != outputs)
      throw std::invalid_argument("an array does not fit its Fourier transform");
    In* padded = static_cast<In*>(input_.get());
    std::fill(std::ranges::copy(input, padded).out, padded + inputs, In());
    transform_(context_.get(), output_.get(), padded, sizeof(In));
    std::copy_n(static_cast<const Out*>(output_.get()), outputs, output.begin());
  }

 private:
  struct Free {
    void operator()(void* memory) const { av_free(memory); }
  };
  using Buffer = std::unique_ptr<void, Free>;

  std::unique_ptr<AVTXContext, LibavRelease<av_tx_uninit>> context_;
  av_tx_fn transform_ = nullptr;
  Buffer input_;
  Buffer output_;
};

Fourier::Fourier(int size)
    : size_(size),
      forward_(std::make_unique<FourierPlan>(AV_TX_FLOAT_FFT, false, size)),
      inverse_(std::make_unique<FourierPlan>(AV_TX_FLOAT_FFT, true, size)) {}
Fourier::Fourier(Fourier&&) noexcept = default;
Fourier::~Fourier() = default;

void Fourier::forward(std::span<const std::complex<float>> values, std::span<std::complex<float>> spectrum) {
  forward_->run(values, size_, spectrum, size_);
}

void Fourier::inverse(std::span<const std::complex<float>> spectrum, std::span<std::complex<float>> values) {
  inverse_->run(spectrum, size_, values, size_);
}

RealFourier::RealFourier(int size)
    : size_(size),
      forward_(std::make_unique<FourierPlan>(AV_TX_FLOAT_RDFT, false, size)),
      inverse_(std::make_unique<FourierPlan>(AV_TX_FLOAT_RDFT, true, size)) {}
RealFourier::RealFourier(RealFourier&&) noexcept = default;
RealFourier::~RealFourier() = default;

void RealFourier::forward(std::span<const float> values, std::span<std::complex<float>> spectrum) {
  forward_->run(values, size_, spectrum, bins());
}

void RealFourier::inverse(std::span<const std::complex<float>> spectrum, std::span<float> values) {
  inverse_->run(spectrum, bins(), values, size_);
}

}  // namespace micc
