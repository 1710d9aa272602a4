// The options of the tools that can use a GPU.
#pragma once

#include "libmicc/device/device.h"
#include "tools/command.h"

namespace micc {

inline void takeDeviceOptions(Command& command, DeviceOptions& options) {
  command.choice("--device", options.device,
                 {{"auto", Device::kAuto}, {"cpu", Device::kCpu}, {"cuda", Device::kCuda}},
                 "Where descriptors are assigned to words");
  command.flag("-v,--verbose", options.verbose, "Say which device is used, and why");
}

}  // namespace micc
