// Decoding a planned list of packets into keyframes.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <span>
#include <vector>

#include "libmicc/video/decoder.h"
#include "libmicc/video/gpu_frames.h"
#include "libmicc/video/pixels.h"

namespace micc {

struct DecodeStep {
  PacketPtr packet;
  std::optional<double> time;  // nullopt if its frame must not be shown
  bool wanted = false;         // its frame is a keyframe
  bool glimpsed = false;       // its frame is a glimpse
  bool rough = false;          // may be decoded without the deblocking filter
  bool starts_run = false;     // it is an entry
  bool ends_run = false;       // no later step depends on this one or those before
  int reduced_area = 0;        // if not 0, its keyframe is reduced to this
};

struct Decoded {
  std::vector<Keyframe> frames;
  std::vector<Glimpse> glimpses;
  Size shown_size;  // of the first frame
  int depth = 0;    // its bits
  std::optional<double> first_damage;
};

struct GpuDecoding {
  AVBufferRef* device = nullptr;
  std::unique_ptr<FrameReducer> reducer;
};

class KeyframeDecoder {
 public:
  // `area` is as in KeyframeOptions. `gpu` must outlive this.
  KeyframeDecoder(std::shared_ptr<const Track> track, int area, int threads, Heartbeat heartbeat,
                  const GpuDecoding* gpu = nullptr);

  // Between runs, for another track whose codec has the same settings.
  void turnTo(std::shared_ptr<const Track> track, int area, Heartbeat heartbeat);

  // Frames that the codec still holds when the steps stop within a run come with the next call.
  Decoded decode(std::span<const DecodeStep> steps);
  // Those frames, if no further step will come.
  Decoded drain();

  // Whether the codec has met anything amiss. What several threads make of that differs from run to run.
  bool troubled() { return decoder_.log().troubled; }

 private:
  void send(const DecodeStep& step);
  void beginRunOnGpu(const DecodeStep& entry);
  bool endRun();
  void take(const AVFrame& frame);
  // The grey picture that a player would show, reduced to area_ and then to `area`. Either may be 0, for no
  // limit.
  Image pictureOf(const AVFrame& frame, int area);
  Image reduceHere(const AVFrame& frame, Size size);
  Image reduceOnGpu(const AVFrame& frame, Size size);
  void noteDamage(std::optional<double> time);

  std::shared_ptr<const Track> track_;
  Heartbeat heartbeat_;
  const GpuDecoding* gpu_;
  Decoder decoder_;
  Decoder::Take take_ = [this](const AVFrame& frame) { take(frame); };
  int area_;
  PixelConverter converter_;
  std::vector<uint8_t> grey_;
  Orientation orientation_;
  std::map<int64_t, int> wanted_;  // microseconds, and the step's reduced_area
  std::set<int64_t> glimpsed_;
  bool from_entry_ = false;
  PacketPtr pusher_;              // see endRun()
  std::optional<double> latest_;  // of the run so far
  Decoded decoded_;
};

}  // namespace micc
