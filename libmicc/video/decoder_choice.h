// Where keyframes are decoded: what --decoder sets, for the whole process and its workers.
#pragma once

#include <string>
#include <vector>

namespace micc {

enum class DecoderChoice { kAuto, kCpu, kNvdec };

// The most decoders that a node's processes run on one GPU. The largest cards have eight engines.
constexpr int kNvdecSeatsPerGpu = 8;

void chooseDecoder(DecoderChoice choice);
DecoderChoice chosenDecoder();

// The GPUs that workers are to decode on. With kNvdec, a std::runtime_error says why there is none. kAuto
// takes none, because NVDEC has not been shown to gain anything. The program must have called
// startLauncher().
std::vector<std::string> chosenDecodingGpus();

}  // namespace micc
