#include "libmicc/video/keyframe_decoder.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "libmicc/video/nal_units.h"
#include "libmicc/video/orientation.h"
#include "libmicc/video/studio_range.h"

namespace micc {
namespace {

bool endsWithinScan(std::string_view file) {
  const size_t last_scan = file.rfind("\xff\xda");
  return file.starts_with("\xff\xd8") && file.find("\xff\xd9", last_scan) == std::string_view::npos;
}

bool isH264Idr(const Track& track, const AVPacket& packet) {
  if (track.parameters->codec_id != AV_CODEC_ID_H264) return false;
  const int length_bytes = lengthBytes(extradataOf(*track.parameters), true);
  return std::ranges::any_of(
      length_bytes > 0 ? unitsAfterLengths(bytesOf(packet), length_bytes)
                       : unitsAfterStartCodes(bytesOf(packet)),
      [](std::string_view unit) { return unit.size() > 1 && h264Unit(unit).random_access; });
}

}  // namespace

KeyframeDecoder::KeyframeDecoder(std::shared_ptr<const Track> track, int area, int threads,
                                 Heartbeat heartbeat, const GpuDecoding* gpu)
    : track_(std::move(track)),
      heartbeat_(std::move(heartbeat)),
      gpu_(gpu),
      decoder_(*track_, {.threads = threads, .film_grain = false, .gpu = gpu ? gpu->device : nullptr}),
      area_(area),
      orientation_(track_->orientation) {}

void KeyframeDecoder::turnTo(std::shared_ptr<const Track> track, int area, Heartbeat heartbeat) {
  track_ = std::move(track);
  heartbeat_ = std::move(heartbeat);
  area_ = area;
  orientation_ = track_->orientation;
}

Decoded KeyframeDecoder::decode(std::span<const DecodeStep> steps) {
  for (const DecodeStep& step : steps) {
    send(step);
    if (step.ends_run) {
      if (!endRun()) noteDamage(step.time);
      wanted_.clear();
      glimpsed_.clear();
    }
    if (heartbeat_) heartbeat_();
  }
  return std::exchange(decoded_, {});
}

Decoded KeyframeDecoder::drain() {
  decoder_.drain(take_);
  return std::exchange(decoded_, {});
}

void KeyframeDecoder::send(const DecodeStep& step) {
  AVPacket& packet = *step.packet;
  if (step.time && step.wanted) wanted_.emplace(ticksOf(*step.time), step.reduced_area);
  if (step.time && step.glimpsed) glimpsed_.insert(ticksOf(*step.time));
  if (track_->still) orientation_ = exifOrientation(bytesOf(packet));
  from_entry_ |= step.starts_run;
  if (gpu_ && step.starts_run) beginRunOnGpu(step);
  if (gpu_ && (!step.time || step.time < latest_)) decoder_.expectReordering();
  latest_ = std::max(latest_, step.time);
  decoder_.skipDeblocking(step.rough);
  // On a GPU, other frames may come out during the next run, or the next video.
  const bool shown = !gpu_ || step.wanted || step.glimpsed;
  if (!decoder_.decode(packet, shown ? step.time : std::nullopt, take_)) noteDamage(step.time);
  // The JPEG decoder fills in what is missing, and complains alike of that and of harmless metadata.
  if (track_->still && troubled() && endsWithinScan(bytesOf(packet))) noteDamage(step.time);
}

void KeyframeDecoder::beginRunOnGpu(const DecodeStep& entry) {
  latest_.reset();
  const bool idr = isH264Idr(*track_, *entry.packet);
  if (pusher_ && !idr) decoder_.drain(take_);
  pusher_ = idr ? sharePacket(*entry.packet) : nullptr;
}

// After draining H.264, FFmpeg builds NVDEC's decoder and all its frames anew. So the frames that it holds
// are pushed out instead, by the run's first frame, which makes it forget all before.
bool KeyframeDecoder::endRun() {
  constexpr int kMostHeldFrames = 16;
  if (!pusher_) return decoder_.drain(take_);
  for (int pushes = 0; !wanted_.empty() || !glimpsed_.empty(); ++pushes) {
    if (pushes == kMostHeldFrames || !decoder_.decode(*pusher_, std::nullopt, take_)) return false;
  }
  return true;
}

// If a wanted frame never comes, the next one stands in for it.
void KeyframeDecoder::take(const AVFrame& frame) {
  const std::optional<double> shown = timeOf(frame);
  if (!shown) return;
  const double time = *shown;
  if (frame.decode_error_flags) noteDamage(time);
  const bool glimpsed = glimpsed_.erase(frame.pts) > 0;
  if (wanted_.empty() || wanted_.begin()->first > frame.pts) {
    if (glimpsed) decoded_.glimpses.push_back({time, pictureOf(frame, kThumbnailArea)});
    return;
  }
  int area = INT_MAX;
  for (auto due = wanted_.begin(); due != wanted_.end() && due->first <= frame.pts; due = wanted_.erase(due))
    area = std::min(area, due->second);
  if (decoded_.frames.empty()) {
    decoded_.shown_size = shownSize(*track_, frame, orientation_);
    decoded_.depth = formatOf(frame).comp[0].depth;
  }
  decoded_.frames.push_back({time, pictureOf(frame, area), {}, area != 0});
}

Image KeyframeDecoder::pictureOf(const AVFrame& frame, int area) {
  const Size size = sizeWithin(sizeWithin(shownSize(*track_, frame, orientation_), area_), area);
  if (int64_t{size.width} * size.height > kMaxStillPixels) throw tooManyPixels(track_->path, kMaxStillPixels);
  Image picture = gpu_ ? reduceOnGpu(frame, size) : reduceHere(frame, size);
  if (hasStudioRange(frame)) widenLuma(picture);
  return picture;
}

Image KeyframeDecoder::reduceHere(const AVFrame& frame, Size size) {
  const FramePtr converted =
      hasOwnPlane(formatOf(frame), 0) ? nullptr : converter_.convert(frame, AV_PIX_FMT_GRAY8, track_->path);
  return resample(planeOf(converted ? *converted : frame, 0, Narrowing::kTruncate, grey_), size,
                  orientation_);
}

// Deep pixels lie at the top of 16 bits there, so their second byte is the narrowed value.
Image KeyframeDecoder::reduceOnGpu(const AVFrame& frame, Size size) {
  if (frame.format != AV_PIX_FMT_CUDA || frame.crop_left > 0 || frame.crop_top > 0)
    throw FileError(track_->path, "its frames cannot be reduced on a GPU");
  const int step = formatOf(frame).comp[0].step;
  const Image stored =
      gpu_->reducer->reduce({frame.data[0] + step - 1, frame.width, frame.height, frame.linesize[0]}, step,
                            orientation_.transpose ? Size{size.height, size.width} : size);
  return orientation_ == Orientation() ? stored : resample(planeOf(stored), size, orientation_);
}

// Errors are to be expected in frames that lack their references through no fault of the file.
void KeyframeDecoder::noteDamage(std::optional<double> time) {
  decoder_.log().troubled = true;
  if (from_entry_ && !decoded_.first_damage) decoded_.first_damage = time;
}

}  // namespace micc
