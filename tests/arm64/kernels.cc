// Runs the vector kernels on a grey picture of 400x225 from stdin, and on made-up descriptors.
// `kernels write FILE` keeps the results, and `kernels compare FILE` checks them on another processor.
#include <hwy/targets.h>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <iostream>
#include <string>

#include "libmicc/device/cpu_assigner.h"
#include "libmicc/device/gpu_trial.h"
#include "libmicc/features/surf.h"
#include "libmicc/features/vlfeat.h"
#include "libmicc/io/cpu.h"

#ifdef __aarch64__
static_assert(HWY_STATIC_TARGET == HWY_NEON);
// With one target there is no choice to make, so Highway's library is not needed.
void hwy::DisableTargets(int64_t /*targets*/) {}
#endif

namespace micc {

// The detectors of other libraries are not built for this.
Features extractWithVlfeat(const Image& /*picture*/, const FeatureOptions& /*options*/) { std::abort(); }
Features extractSurf(const Image& /*picture*/, int /*max_features*/) { std::abort(); }

namespace {

class Results {
 public:
  Results(bool writing, const char* path)
      : writing_(writing), file_(path, std::ios::binary | (writing ? std::ios::out : std::ios::in)) {
    file_.exceptions(std::ios::failbit);
  }

  // What the other processor had in the place of `own`.
  template <typename Value>
  std::vector<Value> exchange(std::vector<Value> own) {
    size_t count = own.size();
    pass(&count, sizeof count);
    own.resize(count);
    pass(own.data(), count * sizeof(Value));
    return own;
  }

  void expect(bool holds, const std::string& what) {
    if (!writing_) std::cout << (holds ? "ok: " : "FAILED: ") << what << '\n';
    failed_ |= !holds;
  }
  bool failed() const { return failed_; }

 private:
  void pass(void* bytes, size_t count) {
    if (writing_) file_.write(static_cast<char*>(bytes), static_cast<std::streamsize>(count));
    if (!writing_) file_.read(static_cast<char*>(bytes), static_cast<std::streamsize>(count));
  }

  bool writing_;
  std::fstream file_;
  bool failed_ = false;
};

void checkWords(Results& results) {
  constexpr size_t kProjectionRows = 64;
  bool same = true;
  for (const TrialValues values : {TrialValues::kAny, TrialValues::kFew, TrialValues::kExtremes}) {
    for (const size_t dimension : {5, 64, 128, 1024}) {
      for (const size_t cells : {0, 7}) {
        const Trial trial({dimension, 203, 31, cells, cells / 2, kProjectionRows, values});
        std::vector<Neighbour> nearest(trial.descriptors().count() * kNeighbourClasses);
        std::vector<int32_t> projected(trial.descriptors().count() * kProjectionRows);
        makeCpuAssigner(trial.codebook())
            ->project(trial.descriptors(), kNeighbourClasses, nearest, projected);
        same &= results.exchange(nearest) == nearest;
        same &= results.exchange(projected) == projected;
      }
    }
  }
  results.expect(same, "the same words and projections, with " + std::string(isaName(activeIsa())));
}

// Sums are rounded in another order with vectors of another width.
void checkFeatures(Results& results, const Image& picture, Detector detector) {
  constexpr float kSamePlace = 0.01F;
  constexpr int kSameByte = 2;
  const Features own = extractFeatures(picture, {.detector = detector});
  const Features other{results.exchange(own.keypoints), results.exchange(own.descriptors)};
  size_t same = 0;
  for (size_t i = 0; i < own.keypoints.size(); ++i) {
    for (size_t j = 0; j < other.keypoints.size(); ++j) {
      const uint8_t* bytes = &own.descriptors[i * kSiftDimension];
      same += std::hypot(own.keypoints[i].x - other.keypoints[j].x,
                         own.keypoints[i].y - other.keypoints[j].y) < kSamePlace &&
              std::equal(bytes, bytes + kSiftDimension, &other.descriptors[j * kSiftDimension],
                         [](int a, int b) { return std::abs(a - b) <= kSameByte; });
    }
  }
  results.expect(same > 100 && 100 * same >= 99 * other.keypoints.size(),
                 std::to_string(same) + " of " + std::to_string(other.keypoints.size()) + " features of " +
                     std::string(nameOf(detector)) + " the same but for rounding");
}

}  // namespace
}  // namespace micc

int main(int argc, char** argv) {
  using namespace micc;
  if (argc != 3) return 2;
  Image picture(400, 225);
  if (std::fread(picture.pixels.data(), picture.pixels.size(), 1, stdin) != 1) return 2;
  Results results(argv[1] == std::string("write"), argv[2]);
  const Image thumbnail = shrink(picture, kThumbnailArea);
  results.expect(results.exchange(thumbnail.pixels) == thumbnail.pixels, "the same thumbnail");
  checkWords(results);
  checkFeatures(results, picture, Detector::kHessian);
  checkFeatures(results, picture, Detector::kHessianAffine);
  return results.failed() ? 1 : 0;
}
