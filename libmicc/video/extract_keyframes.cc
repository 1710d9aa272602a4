// The keyframes of the first unfinished file are written as they come. Later files are decoded ahead as far
// as there is room for their keyframes, so that a long video and many short ones alike keep every core busy.
#include "libmicc/video/extract_keyframes.h"

#include <cmath>
#include <stdexcept>
#include <utility>

#include "libmicc/io/progress.h"
#include "libmicc/video/keyframe_stream.h"
#include "libmicc/video/pipe_copies.h"
#include "libmicc/video/read_keyframes.h"
#include "libmicc/video/video_proto.h"
#include "libmicc/video/worker_pool.h"

namespace micc {
namespace {

// Replies with a record for each keyframe, and one with the facts.
void serveKeyframes(Worker& worker) {
  Channel& channel = worker.channel();
  const auto options = channel.nextValue<KeyframeOptions>();
  const KeyframeWork pass = [&](Keyframe keyframe) -> KeyframeDelivery {
    return [&, keyframe = std::move(keyframe)](std::vector<Glimpse> glimpses) mutable {
      keyframe.glimpses = std::move(glimpses);
      proto::KeyframeRecord record;
      KeyframeFormat::pack(keyframe, *record.mutable_frame());
      channel.send(record);
    };
  };
  worker.serve([&](const WorkerJob& job) {
    proto::KeyframeRecord record;
    *record.mutable_facts() = toProto(readKeyframes(job.files[0], options, pass, worker.heartbeat()));
    channel.send(record);
  });
}

class Extractor {
 public:
  Extractor(const std::vector<FoundFile>& files, const KeyframeOptions& options, const WorkLimits& limits,
            const KeyframeOutput& output, const PipeCopies& pipes, KeyframeWriter& writer)
      : files_(files),
        output_(output),
        pipes_(pipes),
        writer_(writer),
        room_(std::min<int64_t>(kMostWaitingBytes, limits.memory / kWaitingShare / threadCount())),
        pool_(serveKeyframes, limits, [options](Channel& greeting) { greeting.sendValue(options); }) {}

  void run() {
    Progress progress("videos", files_.size());
    pool_.pipelineOver(
        files_, [&](const FoundFile& file) { return decode(file); },
        [&](Video video) {
          finish(video);
          progress.advance();
        });
  }

  size_t written() const { return written_; }
  size_t faults() const { return faults_; }

 private:
  // For a file that has to wait: three minutes of usual keyframes, unless --memory is short. Up to four such
  // files for each core then take a quarter of it.
  static constexpr int64_t kMostWaitingBytes = int64_t{16} << 20;
  static constexpr int64_t kWaitingShare = 16;

  struct Video {
    const FoundFile* file;
    std::vector<Keyframe> waiting = {};
    std::optional<double> last_time = {};  // of the keyframes that have come
    bool begun = false;
    VideoFacts facts = {};
  };

  Video decode(const FoundFile& file) {
    Video video{&file};
    const auto isDue = [&] { return &file == &files_[finished_]; };
    int64_t bytes = 0;
    const std::optional<JobFault> fault = pool_.run({{file.path}}, [&](Channel& reply) {
      for (proto::KeyframeRecord record; reply.next(record);) {
        if (record.has_facts()) video.facts = fromProto(record.facts());
        const proto::Keyframe& frame = record.frame();
        // A job that starts over sends the first keyframes again.
        if (!record.has_frame() || frame.time() <= video.last_time) continue;
        video.waiting.push_back({frame.time(), fromProto(frame.picture()).value(),
                                 fromProto(frame.glimpses(), -INFINITY, frame.time()).value()});
        video.last_time = frame.time();
        bytes += static_cast<int64_t>(record.ByteSizeLong());
        if (bytes > room_ && !isDue()) pool_.pauseUntil(reply, isDue);
        if (isDue()) writeWaiting(video);
      }
    });
    if (fault && (file.named || fault->blame != JobFault::Blame::kNotVideo)) {
      video.facts = {};
      video.facts.duration = video.last_time.value_or(0);
      video.facts.damage = fault->error.cause();
    }
    return video;
  }

  void writeWaiting(Video& video) {
    for (const Keyframe& frame : std::exchange(video.waiting, {})) {
      if (!std::exchange(video.begun, true))
        writer_.beginVideo(output_.name_of(pipes_.shown(video.file->path)));
      writer_.write(frame);
    }
  }

  void finish(Video& video) {
    writeWaiting(video);
    if (video.begun) {
      writer_.endVideo(video.facts);
      ++written_;
    }
    if (!video.facts.damage.empty()) {
      report(pipes_.shown(video.file->path) + ": " + video.facts.damage);
      ++faults_;
    }
    ++finished_;
  }

  const std::vector<FoundFile>& files_;
  const KeyframeOutput& output_;
  const PipeCopies& pipes_;
  KeyframeWriter& writer_;
  const int64_t room_;
  WorkerPool pool_;
  std::atomic<size_t> finished_ = 0;  // files; the next one has the writer
  size_t written_ = 0;
  size_t faults_ = 0;
};

}  // namespace

size_t extractKeyframes(const std::vector<std::string>& paths, const WalkOptions& walk_options,
                        const KeyframeOptions& options, const WorkLimits& limits,
                        const KeyframeOutput& output) {
  Output file(output.path);
  KeyframeWriter writer(file, options);
  PipeCopies pipes(output.pipe_name);
  const Walk walk = findVideos(pipes.copyAll(paths), walk_options);
  for (const FileError& problem : walk.problems) report(pipes.shown(problem).what());

  Extractor extractor(walk.files, options, limits, output, pipes, writer);
  extractor.run();

  const size_t faults = walk.problems.size() + extractor.faults();
  if (extractor.written() == 0 && !paths.empty() && !output.may_be_empty) {
    throw std::runtime_error(faults > 0 ? "no video could be read" : "no video was found");
  }
  writer.finish();
  file.commit();
  return faults;
}

}  // namespace micc
