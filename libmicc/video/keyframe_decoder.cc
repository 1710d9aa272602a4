#include "libmicc/video/keyframe_decoder.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "libmicc/video/orientation.h"
#include "libmicc/video/studio_range.h"

namespace micc {
namespace {

bool endsWithinScan(std::string_view file) {
  const size_t last_scan = file.rfind("\xff\xda");
  return file.starts_with("\xff\xd8") && file.find("\xff\xd9", last_scan) == std::string_view::npos;
}

}  // namespace

KeyframeDecoder::KeyframeDecoder(std::shared_ptr<const Track> track, int area, int threads,
                                 Heartbeat heartbeat)
    : track_(std::move(track)),
      heartbeat_(std::move(heartbeat)),
      decoder_(*track_, {.threads = threads, .film_grain = false}),
      area_(area),
      orientation_(track_->orientation) {}

Decoded KeyframeDecoder::decode(std::span<const DecodeStep> steps) {
  for (const DecodeStep& step : steps) {
    send(step);
    if (step.ends_run) {
      if (!decoder_.drain(take_)) noteDamage(step.time);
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
  decoder_.skipDeblocking(step.rough);
  if (!decoder_.decode(packet, step.time, take_)) noteDamage(step.time);
  // The JPEG decoder fills in what is missing, and complains alike of that and of harmless metadata.
  if (track_->still && troubled() && endsWithinScan(bytesOf(packet))) noteDamage(step.time);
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
  if (decoded_.frames.empty()) decoded_.shown_size = shownSize(*track_, frame, orientation_);
  decoded_.frames.push_back({time, pictureOf(frame, area), {}, area != 0});
}

Image KeyframeDecoder::pictureOf(const AVFrame& frame, int area) {
  const FramePtr converted =
      hasOwnPlane(formatOf(frame), 0) ? nullptr : converter_.convert(frame, AV_PIX_FMT_GRAY8, track_->path);
  const Plane luma = planeOf(converted ? *converted : frame, 0, Narrowing::kTruncate, grey_);
  const Size size = sizeWithin(sizeWithin(shownSize(*track_, frame, orientation_), area_), area);
  if (int64_t{size.width} * size.height > kMaxStillPixels) throw tooManyPixels(track_->path, kMaxStillPixels);
  Image picture = resample(luma, size, orientation_);
  if (hasStudioRange(frame)) widenLuma(picture);
  return picture;
}

// Errors are to be expected in frames that lack their references through no fault of the file.
void KeyframeDecoder::noteDamage(std::optional<double> time) {
  decoder_.log().troubled = true;
  if (from_entry_ && !decoded_.first_damage) decoded_.first_damage = time;
}

}  // namespace micc
