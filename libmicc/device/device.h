// Choosing between the CPU and a GPU.
#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "libmicc/device/assigner.h"
#include "libmicc/device/gpu.h"

namespace micc {

enum class Device { kAuto, kCpu, kCuda };

struct DeviceOptions {
  Device device = Device::kAuto;
  bool verbose = false;  // say on stderr which device was chosen, and why
  // kAuto leaves a job on the CPU if that should finish it in the time that a GPU takes to start.
  double start_up_seconds = 1;
};

// `expected_descriptors` is the size of the job, or 0 if that is not known. With kAuto, a job that
// begins on the CPU moves to a GPU once it has proved large and one is free. With kCuda, a GpuError says why
// no GPU can be used. An assigner that has used a GPU does not survive fork().
std::unique_ptr<Assigner> makeAssigner(const Codebook& codebook, const DeviceOptions& options,
                                       uint64_t expected_descriptors, Gpus& gpus = cudaGpus());

// The GPUs that this machine can use, with commas between, or "none".
std::string gpuModels();

}  // namespace micc
