// What the library asks of a GPU back end. cuda/ implements it.
#pragma once

#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

#include "libmicc/device/assigner.h"

namespace micc {

// A GPU is missing, unusable or has failed.
class GpuError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

struct GpuName {
  std::string model;     // for messages
  std::string identity;  // the same in every process of the node, whichever GPUs that process may see
};

class Gpus {
 public:
  virtual ~Gpus() = default;

  // Starts the driver, which is slow. Throws a GpuError that says why if there is no GPU.
  virtual std::vector<GpuName> list() = 0;

  // An assigner on the GPU at this place in list().
  virtual std::unique_ptr<Assigner> open(size_t gpu, const Codebook& codebook) = 0;
};

// This machine's NVIDIA GPUs. Nothing is loaded until they are listed.
Gpus& cudaGpus();

}  // namespace micc
