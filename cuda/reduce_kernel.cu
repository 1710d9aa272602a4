// Loaded by frame_reducer.cu into the context in which FFmpeg decodes.
#include "libmicc/video/blend.h"

extern "C" __global__ void reduceFrame(micc::Reduction reduction) {
  reduction.writePixel(blockIdx.x * blockDim.x + threadIdx.x, blockIdx.y * blockDim.y + threadIdx.y);
}
