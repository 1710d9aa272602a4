// --memory, for the tools that index.
#pragma once

#include "tools/command.h"

namespace micc {

class MemoryOption {
 public:
  explicit MemoryOption(Command& command) {
    constexpr int64_t kLeastMegabytes = 64;
    constexpr int64_t kMostMegabytes = int64_t{1} << 24;
    command.number("--memory", megabytes_, kLeastMegabytes, kMostMegabytes,
                   "Megabytes of memory to stay within");
  }
  MemoryOption(const MemoryOption&) = delete;
  MemoryOption& operator=(const MemoryOption&) = delete;

  int64_t bytes() const { return megabytes_ << 20; }

 private:
  int64_t megabytes_ = 2048;
};

}  // namespace micc
