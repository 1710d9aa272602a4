// What decoding asks of the GPU back end. cuda/ implements it. Every failure is a std::runtime_error.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "libmicc/video/image.h"

namespace micc {

// A name for each GPU, in CUDA's order, that is the same in every process of the node. Starts the driver, and
// says why if there is no GPU or no NVDEC.
std::vector<std::string> listDecodingGpus();

// One thread uses it at a time.
class FrameReducer {
 public:
  virtual ~FrameReducer() = default;

  // What resample() gives for a plane that is in the GPU's memory, with pixels `step` bytes apart.
  virtual Image reduce(Plane plane, int step, Size size) = 0;
};

// For frames of this CUcontext and CUstream, which must outlive it.
std::unique_ptr<FrameReducer> makeFrameReducer(void* context, void* stream);

}  // namespace micc
