// What --memory and --timeout set.
#pragma once

#include <cstdint>

namespace micc {

struct WorkLimits {
  // For this process and its workers together.
  int64_t memory = int64_t{2} << 30;
  // Seconds without progress before a file is given up. A disk spins up, or retries a sector, in far less.
  double timeout = 120;
};

}  // namespace micc
