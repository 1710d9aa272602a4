#include "libmicc/video/decoder_choice.h"

#include <atomic>
#include <stdexcept>

#include "libmicc/video/gpu_frames.h"

namespace micc {
namespace {

std::atomic<DecoderChoice> decoder_choice = DecoderChoice::kAuto;

}  // namespace

void chooseDecoder(DecoderChoice choice) { decoder_choice = choice; }

DecoderChoice chosenDecoder() { return decoder_choice; }

std::vector<std::string> chosenDecodingGpus() {
  if (decoder_choice != DecoderChoice::kNvdec) return {};
  try {
    static const std::vector<std::string> gpus = listDecodingGpus();
    return gpus;
  } catch (const std::runtime_error& error) {
    throw std::runtime_error(std::string("--decoder nvdec: ") + error.what());
  }
}

}  // namespace micc
