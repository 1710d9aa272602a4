// A video as a series of jobs: planned in order, decoded on any thread, and put together in order.
// Where one job ends depends on the file alone, so any number of threads gives the same keyframes.
#pragma once

#include <deque>
#include <exception>
#include <future>
#include <optional>
#include <vector>

#include "libmicc/video/groups.h"
#include "libmicc/video/keyframe_decoder.h"
#include "libmicc/video/sampler.h"
#include "libmicc/video/sparse_entries.h"

namespace micc {

struct JobResult {
  Decoded decoded;
  std::optional<VideoFacts> facts;  // in a video's last job, unless planning failed
  std::exception_ptr error;         // a FileError
  bool last = false;
};

struct DecodeJob {
  std::shared_ptr<const Track> track;
  std::vector<DecodeStep> steps;
  int area = 0;
  Heartbeat heartbeat;

  int threads = 1;  // for its decoder
  // A run that is too long for one job hands its decoder on; null after a failure.
  std::future<std::unique_ptr<KeyframeDecoder>> decoder_before;
  std::optional<std::promise<std::unique_ptr<KeyframeDecoder>>> decoder_after;
  JobResult result;
};

// May wait for the job before, so jobs must be started in order. Throws no FileError.
JobResult runJob(DecodeJob job);

class JobPlanner {
 public:
  // Throws FileError.
  JobPlanner(const std::string& path, const KeyframeOptions& options, const Heartbeat& heartbeat,
             Thinning thinning = {}, const StepWatcher& watcher = {});

  // Before the first job: only sparse entries are keyframes.
  void planSparsely() { entries_.emplace(playback_); }

  // Not to be called after the job whose result is `last`. Throws no FileError.
  // `threads` is how many this video can expect to have to itself.
  DecodeJob next(int threads);

 private:
  bool haveSteps();
  void plan(PictureGroup group);
  void planEntry(Run entry);
  // Returns the job's work.
  int64_t fill(DecodeJob& job);
  int decoderThreads(const DecodeJob& job, int64_t work, int threads) const;

  std::string path_;
  KeyframeOptions options_;
  Heartbeat heartbeat_;
  Playback playback_;
  GroupReader groups_;
  std::optional<SparseEntries> entries_;  // in place of the groups
  Sampler sampler_;
  Thinning thinning_;
  std::deque<DecodeStep> steps_;
  std::shared_ptr<const Track> track_;  // of the steps
  int64_t jobs_ = 0;
  int64_t reached_byte_ = 0;  // of the file, by the jobs so far
  bool in_run_ = false;       // the steps planned so far end within a run
  std::future<std::unique_ptr<KeyframeDecoder>> handed_on_;
};

// Puts one video's results together.
class JobCollector {
 public:
  explicit JobCollector(std::string path) : path_(std::move(path)) {}

  // The result's keyframes. Throws its FileError, or one of its own if the video ends without a picture.
  std::vector<Keyframe> take(JobResult result);

  // Complete after the last result.
  const VideoFacts& facts() const { return facts_; }

 private:
  std::string path_;
  VideoFacts facts_;
  Size size_;
  std::deque<Glimpse> glimpses_;  // waiting for the keyframe after them
  std::optional<double> last_time_;
  std::optional<double> first_damage_;
};

}  // namespace micc
