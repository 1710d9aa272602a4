// Reduces decoded frames where they are, so that only keyframes and thumbnails cross the bus. FFmpeg owns the
// context, so this uses the driver's interface and not the runtime's. It has only host code.
#include <cuda.h>
#include <dlfcn.h>

#include <algorithm>
#include <map>
#include <stdexcept>
#include <utility>

#include "libmicc/video/blend.h"
#include "libmicc/video/gpu_frames.h"
#include "reduce_kernel.h"

// cuda.h turns some names into those of later versions.
#define MICC_QUOTED(name) #name
#define MICC_DRIVER(name, ...) check(driverFunction<decltype(name)>(MICC_QUOTED(name))(__VA_ARGS__), #name)

namespace micc {
namespace {

template <typename Function>
Function* driverFunction(const char* name) {
  static void* const driver = dlopen("libcuda.so.1", RTLD_NOW);
  if (!driver) throw std::runtime_error("no NVIDIA driver is installed");
  void* function = dlsym(driver, name);
  if (!function) throw std::runtime_error(std::string("the NVIDIA driver has no ") + name);
  return reinterpret_cast<Function*>(function);
}

void check(CUresult status, const char* call) {
  if (status == CUDA_SUCCESS) return;
  const char* cause = nullptr;
  driverFunction<decltype(cuGetErrorString)>("cuGetErrorString")(status, &cause);
  throw std::runtime_error(std::string(call) + " failed: " + (cause ? cause : "unknown error"));
}

// What it allocates goes with the context.
class CudaFrameReducer final : public FrameReducer {
 public:
  CudaFrameReducer(CUcontext context, CUstream stream) : context_(context), stream_(stream) {
    MICC_DRIVER(cuCtxSetCurrent, context_);
    CUmodule module = nullptr;
    MICC_DRIVER(cuModuleLoadData, &module, kReduceKernel);
    MICC_DRIVER(cuModuleGetFunction, &kernel_, module, "reduceFrame");
  }

  Image reduce(Plane plane, int step, Size size) override {
    constexpr unsigned kBlockWidth = 32;
    constexpr unsigned kBlockHeight = 4;
    constexpr size_t kAxesKept = 64;
    MICC_DRIVER(cuCtxSetCurrent, context_);
    Image image(size.width, size.height);
    if (axes_.size() >= kAxesKept || image.pixels.size() > result_bytes_) startAfresh(image.pixels.size());
    Reduction reduction{plane.data,
                        plane.stride,
                        step,
                        axis(plane.width, size.width),
                        axis(plane.height, size.height),
                        reinterpret_cast<uint8_t*>(result_)};
    void* arguments[] = {&reduction};
    MICC_DRIVER(cuLaunchKernel, kernel_, (size.width + kBlockWidth - 1) / kBlockWidth,
                (size.height + kBlockHeight - 1) / kBlockHeight, 1, kBlockWidth, kBlockHeight, 1, 0, stream_,
                arguments, nullptr);
    MICC_DRIVER(cuMemcpyDtoHAsync, image.pixels.data(), result_, image.pixels.size(), stream_);
    MICC_DRIVER(cuStreamSynchronize, stream_);
    return image;
  }

 private:
  CUdeviceptr allocate(size_t bytes) {
    CUdeviceptr memory = 0;
    MICC_DRIVER(cuMemAlloc, &memory, bytes);
    return allocated_.emplace_back(memory);
  }

  void startAfresh(size_t result_bytes) {
    result_bytes = std::max(result_bytes, std::exchange(result_bytes_, 0));
    axes_.clear();
    for (const CUdeviceptr memory : std::exchange(allocated_, {})) MICC_DRIVER(cuMemFree, memory);
    result_ = allocate(result_bytes);
    result_bytes_ = result_bytes;
  }

  template <typename Value>
  const Value* upload(const std::vector<Value>& values) {
    const size_t bytes = values.size() * sizeof(Value);
    const CUdeviceptr memory = allocate(bytes);
    MICC_DRIVER(cuMemcpyHtoDAsync, memory, values.data(), bytes, stream_);
    MICC_DRIVER(cuStreamSynchronize, stream_);
    return reinterpret_cast<const Value*>(memory);
  }

  Reduction::Axis axis(int from, int to) {
    if (const auto known = axes_.find({from, to}); known != axes_.end()) return known->second;
    const Blend& blend = blendFor(from, to);
    const Reduction::Axis uploaded{upload(blend.rows), upload(blend.weights), to};
    return axes_[{from, to}] = uploaded;
  }

  CUcontext context_;
  CUstream stream_;
  CUfunction kernel_ = nullptr;
  std::vector<CUdeviceptr> allocated_;
  std::map<std::pair<int, int>, Reduction::Axis> axes_;
  CUdeviceptr result_ = 0;
  size_t result_bytes_ = 0;
};

}  // namespace

std::vector<std::string> listDecodingGpus() {
  MICC_DRIVER(cuInit, 0);
  // Containers often have the rest of the driver without this.
  if (!dlopen("libnvcuvid.so.1", RTLD_LAZY))
    throw std::runtime_error("the NVIDIA driver's video library, libnvcuvid.so.1, is not installed");
  int count = 0;
  MICC_DRIVER(cuDeviceGetCount, &count);
  if (count == 0) throw std::runtime_error("there is no GPU");
  std::vector<std::string> names;
  for (int number = 0; number < count; ++number) {
    CUdevice gpu = 0;
    CUuuid identity{};
    MICC_DRIVER(cuDeviceGet, &gpu, number);
    MICC_DRIVER(cuDeviceGetUuid, &identity, gpu);
    names.emplace_back(identity.bytes, sizeof identity.bytes);
  }
  return names;
}

std::unique_ptr<FrameReducer> makeFrameReducer(void* context, void* stream) {
  return std::make_unique<CudaFrameReducer>(static_cast<CUcontext>(context), static_cast<CUstream>(stream));
}

}  // namespace micc
