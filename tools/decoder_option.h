// --decoder, for the tools that decode keyframes.
#pragma once

#include "libmicc/io/parallel.h"
#include "libmicc/io/work_limits.h"
#include "libmicc/video/decoder_choice.h"
#include "tools/command.h"

namespace micc {

class DecoderOption {
 public:
  explicit DecoderOption(Command& command) : command_(command) {
    command.choice(
        "--decoder", choice_,
        {{"auto", DecoderChoice::kAuto}, {"cpu", DecoderChoice::kCpu}, {"nvdec", DecoderChoice::kNvdec}},
        "Where video is decoded");
  }
  DecoderOption(const DecoderOption&) = delete;
  DecoderOption& operator=(const DecoderOption&) = delete;

  // Once, when the command runs. Returns its limits. A thread that waits for NVDEC leaves its core free, so
  // the defaults of -j and --memory make room for one more at each seat.
  WorkLimits apply() const {
    constexpr int64_t kBytesPerSeat = int64_t{400} << 20;
    chooseDecoder(choice_);
    WorkLimits limits = command_.limits();
    if (command_.given("--nodes")) return limits;
    const int seats = kNvdecSeatsPerGpu * static_cast<int>(chosenDecodingGpus().size());
    if (seats > 0 && !command_.given("--jobs")) setThreadCount(threadCount() + seats);
    if (!command_.given("--memory")) limits.memory += seats * kBytesPerSeat;
    return limits;
  }

 private:
  const Command& command_;
  DecoderChoice choice_ = DecoderChoice::kAuto;
};

}  // namespace micc
