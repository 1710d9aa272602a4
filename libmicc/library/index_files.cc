#include "libmicc/library/index_files.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "libmicc/cluster/staged_name.h"
#include "libmicc/index/coder_worker.h"
#include "libmicc/index/index_builder.h"
#include "libmicc/io/progress.h"
#include "libmicc/library/digest.h"
#include "libmicc/library/sketch.h"
#include "libmicc/video/members.h"

namespace micc {
namespace {

constexpr const char* kWithoutSound = "without sound";
constexpr const char* kQuickly = "quickly";

// Replies with the video's pieces, the file's stamp, its digest, and whether it is a sketch.
void serveIndexing(Worker& worker) {
  Channel& channel = worker.channel();
  const Coder coder(channel);
  worker.serve([&](const WorkerJob& job) {
    const DigestReader file(job.files[0]);
    std::optional<CodedVideo> sketch;
    if (job.details == kQuickly) sketch = sketchFile(job.files[0], coder, worker.heartbeat());
    const CodedVideo video =
        sketch ? std::move(*sketch)
               : codeFile(job.files[0], coder, worker.heartbeat(), job.details == kWithoutSound);
    // Second, so that a huge file that is no video is refused quickly.
    const Digest digest{file.sample(), sketch ? ContentHash() : file.hash(worker.heartbeat())};
    file.requireUnchanged();
    writePieces(video.entry, video.thumbnail_chunks, video.postings, video.sound, {},
                [&](const Message& piece) { channel.send(piece); });
    channel.sendValue(file.stamp());
    channel.sendValue(digest);
    channel.sendValue(sketch.has_value());
  });
}

FileOutcome outcomeOf(const VideoEntry& entry) {
  if (!entry.facts.damage.empty()) return {Status::kPartial, Retry::kNever, entry.facts.damage};
  if (!entry.sound.damage.empty()) return {Status::kPartial, Retry::kNever, entry.sound.damage};
  if (entry.facts.isSoundAlone())
    return entry.sound.isUsable() ? FileOutcome{Status::kIndexed}
                                  : FileOutcome{Status::kNoPicture, Retry::kNever, kNoUsableSound};
  if (!entry.hasUsablePicture()) return {Status::kNoPicture, Retry::kNever, "no usable picture"};
  return {Status::kIndexed};
}

FileOutcome outcomeOf(const JobFault& fault) {
  using Blame = JobFault::Blame;
  const Retry retry = fault.blame == Blame::kPassing   ? Retry::kAlways
                      : fault.blame == Blame::kDecoder ? Retry::kOnce
                                                       : Retry::kNever;
  return {fault.blame == Blame::kNotVideo ? Status::kNotVideo : Status::kFailed, retry, fault.error.cause()};
}

// Gathers videos into segments. Thread-safe. While one thread hands a batch over, the others fill the next.
class Batcher {
 public:
  Batcher(const IndexingJob& job, const std::function<void(const Batch&)>& take) : job_(job), take_(take) {}

  void add(size_t file, const FileOutcome& outcome, const CodedVideo& video) {
    // Of --memory, for each of the two batches. More than the most would gain nothing over scratch files.
    constexpr int64_t kPostingShare = 8;
    constexpr int64_t kMostPostingBytes = int64_t{128} << 20;
    const std::lock_guard lock(mutex_);
    // Out of reach meanwhile, so that a batch is dropped if its segment cannot be written.
    std::unique_ptr<Draft> draft = draft_ ? std::move(draft_) : std::make_unique<Draft>();
    if (draft->batch.segment.empty()) draft->batch.segment = job_.draft_path(++drafts_);
    if (outcome.isStored()) {
      if (!draft->builder) {
        draft->builder.emplace(draft->output.emplace(draft->batch.segment), job_.settings,
                               std::min(kMostPostingBytes, job_.limits.memory / kPostingShare));
      }
      draft->builder->add(video);
    }
    draft->batch.outcomes.emplace_back(file, outcome);
    draft_ = std::move(draft);
  }

  // A batch lasts as long as the run has so far, within bounds: a short run soon has something to show, and a
  // long one spends little on commits.
  void handOverIfDue() {
    std::unique_lock lock(mutex_);
    if (Clock::now() < due_) return;
    // It stays so if `take` throws.
    due_ = Clock::time_point::max();
    lock.unlock();
    handOver();
    lock.lock();
    const Clock::time_point now = Clock::now();
    due_ = now + std::min<Clock::duration>(now - start_, kLongestBatch);
  }

  void handOver() {
    std::unique_lock lock(mutex_);
    const std::unique_ptr<Draft> draft = std::move(draft_);
    lock.unlock();
    if (!draft) return;
    if (draft->builder && draft->output) {
      draft->builder->finish();
      draft->output->commit();
      draft->builder.reset();
    }
    take_(draft->batch);
  }

 private:
  using Clock = std::chrono::steady_clock;
  static constexpr std::chrono::seconds kShortestBatch{1};
  static constexpr std::chrono::seconds kLongestBatch{30};

  struct Draft {
    Batch batch;
    std::optional<Output> output;
    std::optional<IndexBuilder> builder;
  };

  const IndexingJob& job_;
  const std::function<void(const Batch&)>& take_;
  const Clock::time_point start_ = Clock::now();
  std::mutex mutex_;  // guards the rest
  Clock::time_point due_ = start_ + kShortestBatch;
  std::unique_ptr<Draft> draft_;
  int64_t drafts_ = 0;
};

}  // namespace

void indexFiles(const IndexingJob& job, const std::function<void(const Batch&)>& take) {
  if (job.paths.empty()) return;
  // The largest file goes first, so that all workers finish together. Members of archives keep their order,
  // which is the cheapest to read them in.
  std::vector<size_t> order(job.paths.size());
  std::iota(order.begin(), order.end(), 0);
  const auto members = std::stable_partition(order.begin(), order.end(),
                                             [&](size_t file) { return !splitMemberPath(job.paths[file]); });
  std::ranges::stable_sort(order.begin(), members, std::greater(),
                           [&](size_t file) { return job.stamps[file].size; });
  int64_t bytes = 0;
  for (const FileStamp& stamp : job.stamps) bytes += stamp.size;

  // Web video has about a keyframe of 300 descriptors for each 300 kB. This only guides the choice of device.
  constexpr int64_t kBytesPerDescriptor = 1000;
  constexpr double kMegabyte = 1e6;
  constexpr int64_t kQuickSaving = 20;
  const bool quick = job.pass == Pass::kQuick;
  const uint64_t descriptors = bytes / kBytesPerDescriptor / (quick ? kQuickSaving : 1) /
                                   std::min<size_t>(threadCount(), order.size()) +
                               1;
  WorkerPool pool(serveIndexing, job.limits,
                  coderGreeting(job.vocabulary, {job.settings.features, {}, job.device, descriptors}));
  Batcher batcher(job, take);
  Progress progress("MB", bytes / kMegabyte);
  if (job.pass == Pass::kFirst)
    progress.adviseIfLong("--quick gives a first answer much sooner, and keeps what has been done");
  pool.forEach(order.size(), [&](size_t place) {
    const size_t file = order[place];
    CodedVideo video;
    FileOutcome outcome;
    const auto read = [&](Channel& reply) {
      video = CodedVideo();
      video.entry.path = driverName(job.paths[file]);
      const auto next = [&](Message& piece) { return reply.next(piece); };
      if (!readPieces(next, video.entry, video.thumbnail_chunks, video.postings, video.sound)) return;
      outcome = outcomeOf(video.entry);
      outcome.is_sound_alone = video.entry.facts.isSoundAlone();
      outcome.stamp = reply.nextValue<FileStamp>();
      outcome.digest = reply.nextValue<Digest>();
      if (reply.nextValue<bool>()) outcome.cause = kSketchCause;
    };
    int64_t shown = 0;
    const auto meanwhile = [&](int64_t bytes_read) {
      const int64_t done = std::clamp(bytes_read, shown, job.stamps[file].size);
      progress.advance((done - std::exchange(shown, done)) / kMegabyte);
      batcher.handOverIfDue();
    };
    std::optional<JobFault> fault = pool.run({{job.paths[file]}, quick ? kQuickly : ""}, read, meanwhile);
    // It may have been the decoder of the sound. addMissingSound() will then find that out.
    if (fault && fault->blame == JobFault::Blame::kDecoder && job.settings.features.sound &&
        !pool.run({{job.paths[file]}, kWithoutSound}, read, meanwhile)) {
      fault.reset();
    }
    batcher.add(file, fault ? outcomeOf(*fault) : outcome, video);
    meanwhile(job.stamps[file].size);
  });
  batcher.handOver();
}

}  // namespace micc
