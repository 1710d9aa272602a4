#include "libmicc/video/jobs.h"

#include <algorithm>
#include <cmath>

#include "libmicc/video/nvdec.h"

namespace micc {
namespace {

// A job's work is counted in pixels decoded. A byte of bitstream takes as long as this many.
constexpr int64_t kPixelsPerByte = 100;
// Each job pays for a new decoder and its buffers, which is little beside this much work.
constexpr int64_t kLeastJobPixels = 30'000'000;
// For packets and keyframes together. With the few jobs that a thread has in flight, this bounds memory.
constexpr size_t kMostJobBytes = 32 << 20;
// With what is made of the keyframe.
constexpr size_t kBytesPerKeyframePixel = 2;
// Taken for a track whose header gives no size.
constexpr int64_t kAssumedPixels = int64_t{1920} * 1080;

// Without the deblocking filter, errors build up along a run. They stay about as small as those of
// the encoding itself if the picture is reduced threefold each way, the run is no longer than encoders make
// it, and the stream is not starved of bits, when the filter does most.
constexpr int64_t kLeastRoughReduction = 9;
constexpr size_t kMostRoughFrames = 320;
constexpr double kLeastRoughBitsPerPixel = 0.03;
// Frames depend on each other, so further threads in one decoder only wait.
constexpr int kMostDecoderThreads = 8;
// In smaller frames, the threads of one decoder spend much of their time on handing over.
constexpr int64_t kLeastThreadedPixels = 500'000;

template <typename Action>
std::exception_ptr fileErrorOf(const std::string& path, Action action) {
  try {
    withinMemory(path, action);
    return nullptr;
  } catch (const FileError&) {
    return std::current_exception();
  }
}

bool hasDeblockingAndThreads(const Track& track) {
  return track.parameters->codec_id == AV_CODEC_ID_H264 || track.parameters->codec_id == AV_CODEC_ID_HEVC;
}

bool mayDecodeRoughly(const Track& track, int area, const std::vector<CodedFrame>& run) {
  double bits = 0;
  for (const CodedFrame& frame : run) bits += 8.0 * frame.packet->size;
  return hasDeblockingAndThreads(track) && run.size() <= kMostRoughFrames &&
         bits >= kLeastRoughBitsPerPixel * track.pixels() * run.size() && area > 0 &&
         track.pixels() >= kLeastRoughReduction * area;
}

bool decodeOnGpu(DecodeJob& job) {
  if (job.steps.empty() || job.decoder_before.valid()) return false;
  std::optional<Decoded> decoded = decodeOnNvdec(job.track, job.steps, job.area, job.heartbeat);
  if (decoded) job.result.decoded = std::move(*decoded);
  return decoded.has_value();
}

// False if the result might differ from that of a single thread.
bool decodeOnThreads(DecodeJob& job) {
  try {
    KeyframeDecoder decoder(job.track, job.area, job.threads, job.heartbeat);
    job.result.decoded = decoder.decode(job.steps);
    return !decoder.troubled();
  } catch (const FileError&) {
    return false;  // Threads may be refused.
  }
}

}  // namespace

JobResult runJob(DecodeJob job) {
  if (job.steps.empty() && !job.decoder_after) return std::move(job.result);
  std::unique_ptr<KeyframeDecoder> decoder;
  const std::exception_ptr error = fileErrorOf(job.track->path, [&] {
    if (decodeOnGpu(job)) return;
    if (job.threads > 1 && decodeOnThreads(job)) return;
    decoder = job.decoder_before.valid()
                  ? job.decoder_before.get()
                  : std::make_unique<KeyframeDecoder>(job.track, job.area, 1, job.heartbeat);
    if (decoder) job.result.decoded = decoder->decode(job.steps);
  });
  if (error) job.result.error = error;
  if (job.decoder_after) job.decoder_after->set_value(error ? nullptr : std::move(decoder));
  return std::move(job.result);
}

JobPlanner::JobPlanner(const std::string& path, const KeyframeOptions& options, const Heartbeat& heartbeat,
                       Thinning thinning, const StepWatcher& watcher)
    : path_(path),
      options_(options),
      heartbeat_(heartbeat),
      playback_(withinMemory(
          path, [&] { return Playback(openSource(path), heartbeat, Wanted::kPicture, watcher); })),
      groups_(playback_),
      sampler_(options.interval),
      thinning_(std::move(thinning)) {}

DecodeJob JobPlanner::next(int threads) {
  DecodeJob job;
  job.area = options_.area;
  job.heartbeat = heartbeat_;
  job.decoder_before = std::move(handed_on_);
  int64_t work = 0;
  job.result.error = fileErrorOf(path_, [&] {
    work = fill(job);
    if (!haveSteps()) job.result.facts = playback_.facts();
  });
  job.result.last = job.result.error || job.result.facts;
  if (!job.result.last && !job.steps.back().ends_run) handed_on_ = job.decoder_after.emplace().get_future();
  ++jobs_;
  for (const DecodeStep& step : job.steps) reached_byte_ = std::max(reached_byte_, step.packet->pos);
  job.threads = decoderThreads(job, work, threads);
  return job;
}

// Whole jobs side by side use threads best. A decoder gets several only where jobs are too few: in a short
// video, and at the end of any.
int JobPlanner::decoderThreads(const DecodeJob& job, int64_t work, int threads) const {
  if (job.steps.empty() || entries_) return 1;
  const bool stands_alone = !job.decoder_before.valid() && !job.decoder_after && !job.result.error;
  const bool pays = hasDeblockingAndThreads(*job.track) && job.track->pixels() >= kLeastThreadedPixels &&
                    work >= kLeastJobPixels;
  if (threads == 1 || !stands_alone || !pays) return 1;
  const double expected_jobs =
      static_cast<double>(jobs_) * playback_.programme().demuxer()->size() / (reached_byte_ + 1);
  const int share =
      job.result.last ? threads : static_cast<int>(std::lround(threads / std::max(1.0, expected_jobs)));
  // One of a decoder's threads is usually waiting for a reference frame.
  return share > 1 ? std::min(share + 1, kMostDecoderThreads) : 1;
}

int64_t JobPlanner::fill(DecodeJob& job) {
  if (!haveSteps()) return 0;
  job.track = track_;
  const Track& track = *job.track;
  const int64_t pixels = track.pixels() > 0 ? track.pixels() : kAssumedPixels;
  int64_t work = 0;
  for (size_t bytes = 0; bytes < kMostJobBytes && haveSteps() && track_ == job.track;) {
    const DecodeStep& step = job.steps.emplace_back(std::move(steps_.front()));
    steps_.pop_front();
    bytes += step.packet->size + kPacketOverheadBytes;
    const int area = step.reduced_area > 0 ? step.reduced_area : options_.area;
    if (step.wanted) bytes += kBytesPerKeyframePixel * (area > 0 ? std::min<int64_t>(pixels, area) : pixels);
    work += pixels + kPixelsPerByte * step.packet->size;
    // A job that is handed a decoder has to wait, so it takes on no further run.
    if (step.ends_run && (work >= kLeastJobPixels || job.decoder_before.valid())) break;
  }
  return work;
}

bool JobPlanner::haveSteps() {
  while (steps_.empty()) {
    if (entries_) {
      std::optional<Run> entry = entries_->next();
      if (!entry) return false;
      planEntry(std::move(*entry));
    } else {
      std::optional<PictureGroup> group = groups_.next();
      if (!group) return false;
      plan(std::move(*group));
    }
  }
  return true;
}

void JobPlanner::planEntry(Run entry) {
  const bool rough = mayDecodeRoughly(*entry.track, options_.area, entry.frames);
  CodedFrame& frame = entry.frames[0];
  steps_.push_back({.packet = std::move(frame.packet),
                    .time = frame.time,
                    .wanted = true,
                    .rough = rough,
                    .starts_run = true,
                    .ends_run = true});
  track_ = std::move(entry.track);
}

// Leaves out the frames that nothing depends on, and all that follow the last keyframe of a run.
void JobPlanner::plan(PictureGroup group) {
  std::vector<bool> wanted(group.frames.size());
  std::vector<int> areas(group.frames.size());
  const bool run_goes_on = group.next == PictureGroup::Next::kSameRun;
  // A run that is under way needs one more step, to end it.
  size_t needed = run_goes_on ? group.frames.size() : in_run_;
  std::vector<CandidateFrame> candidates = candidatesOf(group.frames);
  for (const size_t position :
       sampler_.choose(candidates, group.end, group.next == PictureGroup::Next::kEntry)) {
    const Thinning::Use use = thinning_.use(group.frames[position].time);
    if (use == Thinning::Use::kNone) continue;
    wanted[position] = true;
    if (use == Thinning::Use::kReduced) areas[position] = thinning_.reduced_area;
    needed = std::max(needed, position + 1);
  }
  std::erase_if(candidates, [&](const CandidateFrame& frame) {
    return frame.position >= needed || (frame.extra && !wanted[frame.position]);
  });
  std::vector<bool> glimpsed(group.frames.size());
  for (const size_t position : sampler_.chooseGlimpses(candidates, wanted)) glimpsed[position] = true;
  const bool rough = !in_run_ && !run_goes_on && mayDecodeRoughly(*group.track, options_.area, group.frames);
  for (size_t i = 0; i < needed; ++i) {
    CodedFrame& frame = group.frames[i];
    const bool last = i + 1 == needed;
    if ((frame.droppable || frame.broken) && !wanted[i] && !last) continue;
    const std::optional<double> time =
        frame.hidden || frame.broken ? std::nullopt : std::optional(frame.time);
    steps_.push_back({std::move(frame.packet), time, wanted[i], glimpsed[i], rough, frame.entry,
                      last && !run_goes_on, areas[i]});
  }
  in_run_ = run_goes_on;
  track_ = std::move(group.track);
}

std::vector<Keyframe> JobCollector::take(JobResult result) {
  if (result.error) std::rethrow_exception(result.error);
  if (!last_time_) size_ = result.decoded.shown_size;
  if (!first_damage_) first_damage_ = result.decoded.first_damage;
  std::ranges::move(result.decoded.glimpses, std::back_inserter(glimpses_));
  std::vector<Keyframe> frames;
  for (Keyframe& frame : result.decoded.frames) {
    if (frame.time <= last_time_) continue;
    for (; !glimpses_.empty() && glimpses_.front().time < frame.time; glimpses_.pop_front()) {
      if (glimpses_.front().time <= last_time_) continue;
      last_time_ = glimpses_.front().time;
      frame.glimpses.push_back(std::move(glimpses_.front()));
    }
    last_time_ = frame.time;
    frames.push_back(std::move(frame));
  }
  if (!result.facts) return frames;

  facts_ = std::move(*result.facts);
  if (!last_time_ && !facts_.isSoundAlone()) throw noPictureDecoded(path_);
  facts_.width = size_.width;
  facts_.height = size_.height;
  if (facts_.damage.empty() && first_damage_)
    facts_.damage = facts_.still ? "damaged" : damageAt(*first_damage_);
  return frames;
}

}  // namespace micc
