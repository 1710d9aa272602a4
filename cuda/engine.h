// The line between code that needs CUDA and code that does not. Every failure is a GpuError.
#pragma once

#include <memory>
#include <span>

#include "cuda/layout.h"
#include "libmicc/device/gpu.h"

namespace micc::cuda {

class OutOfMemory : public GpuError {
 public:
  using GpuError::GpuError;
};

// Room for one batch of descriptors, on the host and on the GPU. Its steps are queued and run in order,
// while those of other lanes overlap them. One thread uses a lane at a time.
class Lane {
 public:
  virtual ~Lane() = default;

  // Takes a copy of a batch, which must fit and not be empty. The lane must have been waited for.
  virtual void upload(ByteRows descriptors) = 0;
  virtual void search() = 0;

  // After search().
  virtual void addToSums() = 0;
  virtual void downloadNeighbours(size_t each) = 0;
  virtual void downloadProjections() = 0;

  virtual void wait() = 0;

  // What was downloaded, after wait().
  virtual std::span<const Neighbour> neighbours() const = 0;
  virtual std::span<const int32_t> projections() const = 0;
};

// A codebook and its sums on a GPU. It must outlive its lanes.
class Engine {
 public:
  virtual ~Engine() = default;

  // The GPU memory that a lane takes for each descriptor.
  virtual size_t bytesPerRow() const = 0;
  virtual std::unique_ptr<Lane> makeLane(size_t rows) = 0;

  // Every lane must have been waited for.
  virtual CentroidSums takeSums() = 0;
};

// Both throw in a build without CUDA.
std::vector<GpuName> listGpus();
std::unique_ptr<Engine> makeEngine(size_t gpu, const PackedCodebook& codebook);

}  // namespace micc::cuda
