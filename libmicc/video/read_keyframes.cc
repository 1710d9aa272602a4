#include "libmicc/video/read_keyframes.h"

#include <map>
#include <utility>

#include "libmicc/io/parallel.h"
#include "libmicc/video/jobs.h"
#include "libmicc/video/sound_decoder.h"

namespace micc {
namespace {

struct WorkedJob {
  JobResult result;                               // whose keyframes have only their times left
  std::map<double, KeyframeDelivery> deliveries;  // for the first keyframe of each time
};

WorkedJob workOn(JobResult result, const KeyframeWork& work) {
  constexpr size_t kFramesPerTask = 4;
  std::vector<Keyframe>& frames = result.decoded.frames;
  std::vector<KeyframeDelivery> deliveries(frames.size());
  parallelFor(frames.size(), kFramesPerTask, [&](size_t begin, size_t end) {
    for (size_t at = begin; at < end; ++at)
      deliveries[at] = work(std::exchange(frames[at], {frames[at].time, {}}));
  });
  WorkedJob worked;
  for (size_t at = 0; at < frames.size(); ++at)
    worked.deliveries.emplace(frames[at].time, std::move(deliveries[at]));
  worked.result = std::move(result);
  return worked;
}

VideoFacts readPlanned(const std::string& path, JobPlanner& planner, const KeyframeWork& work) {
  JobCollector collector(path);
  bool planned_all = false;
  pipeline(
      [&]() -> std::optional<DecodeJob> {
        if (planned_all) return std::nullopt;
        DecodeJob job = planner.next(threadCount());
        planned_all = job.result.last;
        return job;
      },
      [&](DecodeJob job) { return workOn(runJob(std::move(job)), work); },
      [&](WorkedJob job) {
        for (Keyframe& frame : collector.take(std::move(job.result)))
          job.deliveries.at(frame.time)(std::move(frame.glimpses));
      });
  return collector.facts();
}

}  // namespace

VideoFacts readKeyframes(const std::string& path, const KeyframeOptions& options, const KeyframeWork& work,
                         const Heartbeat& heartbeat, const Thinning& thinning, SoundListener* sound) {
  JobPlanner planner(path, options, heartbeat, thinning, sound ? soundWatcher(*sound) : nullptr);
  return readPlanned(path, planner, work);
}

VideoFacts readSparseKeyframes(const std::string& path, int area, const KeyframeWork& work,
                               const Heartbeat& heartbeat) {
  JobPlanner planner(path, {.area = area}, heartbeat);
  withinMemory(path, [&] { planner.planSparsely(); });
  return readPlanned(path, planner, work);
}

}  // namespace micc
