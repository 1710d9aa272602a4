// Changing the sample rate of a stretch of sound, by libswresample.
#pragma once

#include <memory>
#include <span>
#include <vector>

struct SwrContext;

namespace micc {

class Resampler {
 public:
  Resampler(int from_rate, int to_rate);

  // One channel. Each call stands alone, and its result starts at the same moment as `samples`. The first and
  // last kEdgeSamples of the input serve only as context: what they give may be wrong or missing.
  std::vector<float> operator()(std::span<const float> samples);

  // For one channel that comes in parts, in place of the call above. It appends what the samples so far
  // settle, and for no samples the rest.
  void feed(std::span<const float> samples, std::vector<float>& result);

  static constexpr int kEdgeSamples = 64;

 private:
  void restart();

  int from_rate_;
  int to_rate_;
  std::unique_ptr<SwrContext, void (*)(SwrContext*)> context_;
};

}  // namespace micc
