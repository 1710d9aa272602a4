#include "libmicc/video/nvdec.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <list>
#include <map>
#include <mutex>
#include <tuple>
#include <utility>

// FFmpeg's header needs only these two of CUDA's types, and leaves cuda.h alone if it seems to be there.
#define CUDA_VERSION 0
using CUcontext = void*;
using CUstream = void*;
extern "C" {
#include <libavutil/hwcontext.h>
#include <libavutil/hwcontext_cuda.h>
}
#undef CUDA_VERSION

#include "libmicc/io/seats.h"
#include "libmicc/video/decoder_choice.h"

namespace micc {
namespace {

// Their standards fix every pixel, so NVDEC can be checked against the CPU. Older codecs are cheap anyway.
constexpr std::array kExactCodecs = {AV_CODEC_ID_H264, AV_CODEC_ID_HEVC, AV_CODEC_ID_VP9, AV_CODEC_ID_AV1};
// For each seat. A decoder holds about 20 frames in the GPU's memory.
constexpr size_t kDecodersKept = 2;
// Streams whose settings have failed this often in a row are no longer offered.
constexpr int kMostFailures = 2;

// Streams with the same settings can follow each other through one decoder.
std::string settingsOf(const Track& track) {
  const AVCodecParameters& own = *track.parameters;
  return fmt::format("{} {} {} {} {} {} {} {} {}", static_cast<int>(own.codec_id), own.width, own.height,
                     own.format, own.profile, static_cast<int>(own.color_range), own.sample_aspect_ratio.num,
                     own.sample_aspect_ratio.den, extradataOf(own));
}

bool isFlat(const Keyframe& frame) {
  return std::ranges::adjacent_find(frame.picture.pixels, std::not_equal_to()) == frame.picture.pixels.end();
}

bool haveSamePictures(const Decoded& one, const Decoded& other) {
  const auto seen = [](const Keyframe& frame) { return std::tie(frame.time, frame.picture); };
  return std::ranges::equal(one.frames, other.frames, {}, seen, seen) && one.glimpses == other.glimpses;
}

// What this process knows of one GPU.
struct Engines {
  std::once_flag opened;
  BufferPtr device;  // null if it cannot be used
  // Under the lock of the Lanes.
  std::map<std::pair<AVCodecID, int>, bool> agrees;  // with the CPU, for a codec at a depth
  std::map<std::string, int> failures;               // by settings
};

// A seat at a GPU, and what is kept there from one job and one file to the next.
struct Lane {
  std::unique_ptr<Seat> seat;
  Engines& engines;
  std::optional<GpuDecoding> gpu = {};
  std::list<std::pair<std::string, std::unique_ptr<KeyframeDecoder>>> decoders = {};  // the latest first
};

class Lanes {
 public:
  void use(const std::vector<std::string>& gpus) {
    const std::lock_guard lock(mutex_);
    tables_.clear();
    for (const std::string& gpu : gpus) tables_.push_back("nvdec-" + gpu);
  }

  std::optional<Decoded> decode(const std::shared_ptr<const Track>& track, std::span<DecodeStep> steps,
                                int area, const Heartbeat& heartbeat) {
    std::unique_ptr<Lane> lane = borrow();
    if (!lane) return std::nullopt;
    Engines& engines = lane->engines;
    const std::string settings = settingsOf(*track);
    std::unique_lock lock(mutex_);
    std::optional<Decoded> decoded;
    if (engines.failures[settings] < kMostFailures) {
      lock.unlock();
      decoded = decodeIn(*lane, settings, track, steps, area, heartbeat);
      lock.lock();
      engines.failures[settings] = decoded ? 0 : engines.failures[settings] + 1;
      if (engines.failures[settings] == kMostFailures && engines.device && !std::exchange(complained_, true))
        report(track->path + ": NVDEC cannot decode it, so videos like it are left to the CPU");
    }
    if (engines.failures[settings] == 0) engines.failures.erase(settings);
    idle_.push_back(std::move(lane));
    if (!decoded) return std::nullopt;

    const std::pair kind(track->parameters->codec_id, decoded->depth);
    if (!engines.agrees.contains(kind)) {
      lock.unlock();
      for (DecodeStep& step : steps) step.rough = false;
      Decoded wanted = KeyframeDecoder(track, area, 1, heartbeat).decode(steps);
      // A blank picture proves nothing, and nor does damage, which each decoder hides in its own way.
      if (wanted.first_damage || std::ranges::all_of(wanted.frames, isFlat)) return wanted;
      lock.lock();
      const bool agrees = haveSamePictures(*decoded, wanted);
      if (engines.agrees.emplace(kind, agrees).second && !agrees)
        report(fmt::format("NVDEC and the CPU differ on {}, which is left to the CPU",
                           avcodec_get_name(kind.first)));
      decoded = std::move(wanted);
    } else if (!engines.agrees[kind]) {
      engines.failures[settings] = kMostFailures;
      return std::nullopt;
    }
    return decoded;
  }

 private:
  // A process keeps the seats that it has taken, since a context and a decoder are slow to make.
  std::unique_ptr<Lane> borrow() {
    const std::lock_guard lock(mutex_);
    if (tables_.empty()) return nullptr;
    if (idle_.empty()) {
      std::unique_ptr<Seat> seat = takeSeat(tables_, kNvdecSeatsPerGpu);
      if (!seat) return nullptr;
      Engines& engines = engines_[seat->table];
      return std::make_unique<Lane>(Lane{std::move(seat), engines});
    }
    std::unique_ptr<Lane> lane = std::move(idle_.back());
    idle_.pop_back();
    return lane;
  }

  static bool open(Lane& lane) {
    Engines& engines = lane.engines;
    std::call_once(engines.opened, [&] {
      const LogWatch silence(nullptr);
      const std::string number = std::to_string(lane.seat->table);
      AVBufferRef* device = nullptr;
      const int status = av_hwdevice_ctx_create(&device, AV_HWDEVICE_TYPE_CUDA, number.c_str(), nullptr, 0);
      engines.device.reset(device);
      if (status < 0) report("FFmpeg cannot open GPU " + number + ", so its share is left to the CPU");
    });
    if (!engines.device || lane.gpu) return lane.gpu.has_value();
    const auto* device = reinterpret_cast<const AVHWDeviceContext*>(engines.device->data);
    const auto* cuda = static_cast<const AVCUDADeviceContext*>(device->hwctx);
    lane.gpu = {engines.device.get(), makeFrameReducer(cuda->cuda_ctx, cuda->stream)};
    return true;
  }

  static std::optional<Decoded> decodeIn(Lane& lane, const std::string& settings,
                                         const std::shared_ptr<const Track>& track,
                                         std::span<const DecodeStep> steps, int area,
                                         const Heartbeat& heartbeat) {
    try {
      if (!open(lane)) return std::nullopt;
      auto& kept = lane.decoders;
      std::unique_ptr<KeyframeDecoder> decoder;
      if (const auto same = std::ranges::find(kept, settings, [](const auto& one) { return one.first; });
          same != kept.end()) {
        decoder = std::move(same->second);
        kept.erase(same);
        decoder->turnTo(track, area, heartbeat);
      } else {
        if (kept.size() == kDecodersKept) kept.pop_back();
        decoder = std::make_unique<KeyframeDecoder>(track, area, 1, heartbeat, &*lane.gpu);
      }
      Decoded decoded = decoder->decode(steps);
      if (decoder->troubled() ||
          std::ssize(decoded.frames) != std::ranges::count(steps, true, &DecodeStep::wanted))
        return std::nullopt;
      kept.emplace_front(settings, std::move(decoder));
      return decoded;
    } catch (const std::runtime_error&) {
      return std::nullopt;
    } catch (const std::bad_alloc&) {  // FFmpeg says the same when the GPU is full.
      return std::nullopt;
    }
  }

  std::mutex mutex_;  // guards the rest
  bool complained_ = false;
  std::vector<std::string> tables_;
  std::map<size_t, Engines> engines_;
  std::vector<std::unique_ptr<Lane>> idle_;
};

// It is never destroyed, since the driver may have gone by then.
Lanes& lanes() {
  static auto* const all = new Lanes;
  return *all;
}

}  // namespace

void useDecodingGpus(const std::vector<std::string>& gpus) { lanes().use(gpus); }

std::optional<Decoded> decodeOnNvdec(const std::shared_ptr<const Track>& track, std::span<DecodeStep> steps,
                                     int area, const Heartbeat& heartbeat) {
  if (track->still || !std::ranges::count(kExactCodecs, track->parameters->codec_id) ||
      !steps.front().starts_run || !steps.back().ends_run)
    return std::nullopt;
  return lanes().decode(track, steps, area, heartbeat);
}

}  // namespace micc
