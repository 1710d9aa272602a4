// Sharing a node's GPUs among its tasks.
#pragma once

#include <cstddef>
#include <memory>
#include <span>

#include "libmicc/device/gpu.h"
#include "libmicc/io/file.h"

namespace micc {

// The right to use a GPU. It is a name in Linux's abstract socket space, on which nothing listens. Unlike a
// lock file, that is common to all users, has no permissions to get wrong and goes when the process goes.
struct GpuSeat {
  size_t gpu;  // its place in the list
  FileHandle lock;
};

// A seat at the GPU with the fewest tasks, or null if every GPU has `seats_per_gpu` tasks.
std::unique_ptr<GpuSeat> takeSeat(std::span<const GpuName> gpus, int seats_per_gpu);

}  // namespace micc
