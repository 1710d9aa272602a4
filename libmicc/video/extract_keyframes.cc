// One pipeline runs over the jobs of all the files, so that a long video and many short ones alike keep
// every thread busy, and keyframes are written as they come.
#include "libmicc/video/extract_keyframes.h"

#include <algorithm>
#include <stdexcept>

#include "libmicc/io/parallel.h"
#include "libmicc/io/progress.h"
#include "libmicc/video/jobs.h"
#include "libmicc/video/keyframe_stream.h"

namespace micc {
namespace {

class JobSource {
 public:
  JobSource(const std::vector<FoundFile>& files, const KeyframeOptions& options)
      : files_(files), options_(options) {}

  std::optional<DecodeJob> next() {
    if (index_ == files_.size()) return std::nullopt;
    DecodeJob job;
    try {
      if (!planner_) planner_.emplace(files_[index_].path, options_, Heartbeat());
      job = planner_->next(std::max<int>(1, threadCount() / (files_.size() - index_)));
    } catch (const FileError&) {
      job.result.error = std::current_exception();
      job.result.last = true;
    }
    if (job.result.last) {
      planner_.reset();
      ++index_;
    }
    return job;
  }

 private:
  const std::vector<FoundFile>& files_;
  KeyframeOptions options_;
  size_t index_ = 0;
  std::optional<JobPlanner> planner_;
};

class ResultSink {
 public:
  ResultSink(const std::vector<FoundFile>& files, const KeyframeOutput& output, KeyframeWriter& writer)
      : files_(files), output_(output), writer_(writer), progress_("videos", files.size()) {}

  void take(JobResult result) {
    const bool last = result.last;
    if (!video_) video_.reset(new Video{JobCollector(files_[index_].path)});
    if (!video_->failed) write(collect(std::move(result)));
    if (last) endVideo();
  }

  size_t written() const { return written_; }
  size_t faults() const { return faults_; }

 private:
  struct Video {
    JobCollector collector;
    std::optional<double> last_time = {};  // of the keyframes written
    std::string fault = {};
    bool failed = false;
  };

  std::vector<Keyframe> collect(JobResult result) {
    try {
      return video_->collector.take(std::move(result));
    } catch (const FileError& error) {
      video_->failed = true;
      if (files_[index_].named || !dynamic_cast<const NotVideoError*>(&error)) video_->fault = error.cause();
      return {};
    }
  }

  void write(const std::vector<Keyframe>& frames) {
    for (const Keyframe& frame : frames) {
      if (!video_->last_time) writer_.beginVideo(output_.name_of(files_[index_].path));
      writer_.write(frame);
      video_->last_time = frame.time;
    }
  }

  void endVideo() {
    VideoFacts facts = video_->collector.facts();
    if (video_->failed) {
      facts.damage = video_->fault;
      facts.duration = video_->last_time.value_or(0);
    }
    if (video_->last_time) {
      writer_.endVideo(facts);
      ++written_;
    }
    if (!facts.damage.empty()) {
      report(files_[index_].path + ": " + facts.damage);
      ++faults_;
    }
    video_.reset();
    ++index_;
    progress_.advance();
  }

  const std::vector<FoundFile>& files_;
  const KeyframeOutput& output_;
  KeyframeWriter& writer_;
  Progress progress_;
  size_t index_ = 0;
  std::unique_ptr<Video> video_;
  size_t written_ = 0;
  size_t faults_ = 0;
};

}  // namespace

size_t extractKeyframes(const std::vector<std::string>& paths, const WalkOptions& walk_options,
                        const KeyframeOptions& options, const KeyframeOutput& output) {
  Output file(output.path);
  KeyframeWriter writer(file, options);
  const Walk walk = findVideos(paths, walk_options);
  for (const FileError& problem : walk.problems) report(problem.what());

  JobSource source(walk.files, options);
  ResultSink sink(walk.files, output, writer);
  pipeline([&] { return source.next(); }, runJob, [&](JobResult result) { sink.take(std::move(result)); });

  const size_t faults = walk.problems.size() + sink.faults();
  if (sink.written() == 0 && !paths.empty() && !output.may_be_empty) {
    throw std::runtime_error(faults > 0 ? "no video could be read" : "no video was found");
  }
  writer.finish();
  file.commit();
  return faults;
}

}  // namespace micc
