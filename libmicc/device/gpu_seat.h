// Sharing a node's GPUs among its tasks.
#pragma once

#include <span>
#include <system_error>
#include <vector>

#include "libmicc/device/gpu.h"
#include "libmicc/io/seats.h"

namespace micc {

// A seat at the GPU with the fewest tasks, or null if every GPU has `seats_per_gpu` tasks.
inline std::unique_ptr<Seat> takeSeat(std::span<const GpuName> gpus, int seats_per_gpu) {
  std::vector<std::string> tables;
  for (const GpuName& gpu : gpus) tables.push_back("gpu-" + gpu.identity);
  try {
    return takeSeat(tables, seats_per_gpu);
  } catch (const std::system_error& error) {
    throw GpuError("cannot lock a GPU: " + error.code().message());
  }
}

}  // namespace micc
