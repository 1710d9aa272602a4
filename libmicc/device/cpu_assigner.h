// The Assigner that runs on the CPU, with the kernels of activeIsa() and the threads of io/parallel.h.
#pragma once

#include <memory>

#include "libmicc/device/assigner.h"

namespace micc {

std::unique_ptr<Assigner> makeCpuAssigner(const Codebook& codebook);

}  // namespace micc
