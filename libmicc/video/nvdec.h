// Decoding jobs on NVIDIA's video engines, beside the threads that decode on the CPU.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "libmicc/video/keyframe_decoder.h"

namespace micc {

// In a worker, between its files. See chosenDecodingGpus().
void useDecodingGpus(const std::vector<std::string>& gpus);

// What a new KeyframeDecoder makes of whole runs, decoded with the deblocking filter. Nullopt if the CPU has
// to do it: every engine is busy, or NVDEC refuses the stream, meets a fault or is not to be trusted.
// Thread-safe.
std::optional<Decoded> decodeOnNvdec(const std::shared_ptr<const Track>& track, std::span<DecodeStep> steps,
                                     int area, const Heartbeat& heartbeat);

}  // namespace micc
