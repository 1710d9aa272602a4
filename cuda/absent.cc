// Takes the place of engine.cu and frame_reducer.cu in a build without the CUDA Toolkit.
#include "cuda/engine.h"
#include "libmicc/video/gpu_frames.h"

namespace micc::cuda {
namespace {

constexpr const char* kNotBuilt = "this MICC was built without CUDA";

}  // namespace

std::vector<GpuName> listGpus() { throw GpuError(kNotBuilt); }

std::unique_ptr<Engine> makeEngine(size_t /*gpu*/, const PackedCodebook& /*codebook*/) {
  throw GpuError(kNotBuilt);
}

}  // namespace micc::cuda

namespace micc {

std::vector<std::string> listDecodingGpus() { throw GpuError(cuda::kNotBuilt); }

std::unique_ptr<FrameReducer> makeFrameReducer(void* /*context*/, void* /*stream*/) {
  throw GpuError(cuda::kNotBuilt);
}

}  // namespace micc
