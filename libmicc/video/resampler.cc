#include "libmicc/video/resampler.h"

#include <algorithm>
#include <stdexcept>

extern "C" {
#include <libswresample/swresample.h>
}

#include "libmicc/video/libav.h"

namespace micc {

Resampler::Resampler(int from_rate, int to_rate)
    : from_rate_(from_rate),
      to_rate_(to_rate),
      context_(nullptr, [](SwrContext* context) { swr_free(&context); }) {
  AVChannelLayout mono{};
  av_channel_layout_default(&mono, 1);
  SwrContext* context = nullptr;
  swr_alloc_set_opts2(&context, &mono, AV_SAMPLE_FMT_FLTP, to_rate, &mono, AV_SAMPLE_FMT_FLTP, from_rate, 0,
                      nullptr);
  context_.reset(allocated(context));
}

// This forgets the last call's samples, and keeps the filter.
void Resampler::restart() {
  if (withMemory(swr_init(context_.get())) < 0)
    throw std::invalid_argument("cannot resample between these rates");
}

void Resampler::feed(std::span<const float> samples, std::vector<float>& result) {
  if (!swr_is_initialized(context_.get())) restart();
  const int count = static_cast<int>(samples.size());
  const int room = std::max(0, swr_get_out_samples(context_.get(), count));
  const size_t before = result.size();
  result.resize(before + room);
  const auto* from = reinterpret_cast<const uint8_t*>(samples.data());
  auto* to = reinterpret_cast<uint8_t*>(result.data() + before);
  const int made = withMemory(swr_convert(context_.get(), &to, room, count > 0 ? &from : nullptr, count));
  result.resize(before + std::max(0, made));
}

std::vector<float> Resampler::operator()(std::span<const float> samples) {
  restart();
  std::vector<float> result(samples.size() * to_rate_ / from_rate_);
  const auto* from = reinterpret_cast<const uint8_t*>(samples.data());
  auto* to = reinterpret_cast<uint8_t*>(result.data());
  withMemory(swr_convert(context_.get(), &to, static_cast<int>(result.size()), &from,
                         static_cast<int>(samples.size())));
  return result;
}

}  // namespace micc
