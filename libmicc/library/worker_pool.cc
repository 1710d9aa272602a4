#include "libmicc/library/worker_pool.h"

#include <fmt/core.h>
#include <poll.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <list>
#include <numeric>
#include <set>

#include "libmicc/io/parallel.h"
#include "libmicc/io/progress.h"

namespace micc {
namespace {

// A worker's postings take this much at most, which is about an hour of video.
constexpr int64_t kMostPostingBytes = int64_t{48} << 20;
// Web video has about a keyframe of 300 descriptors for each 300 kB. This only guides the choice of device.
constexpr int64_t kBytesPerDescriptor = 1000;

// A batch lasts as long as the run has so far, within these bounds in seconds: a short run soon has
// something to show, and a long one spends little on commits.
constexpr double kShortestBatch = 1;
constexpr double kLongestBatch = 30;
// A batch waits this long for those of other workers, so that one commit serves them all.
constexpr double kCommitDelay = 0.5;

// Workers that die with no file to blame are replaced this often.
constexpr int kMostBlamelessDeaths = 3;
constexpr double kMegabyte = 1e6;

FileOutcome outcomeOfDeath(const ChildDeath& death) {
  return {Status::kFailed, death.own_fault ? Retry::kOnce : Retry::kAlways, death.cause};
}

struct Slot {
  explicit Slot(const WorkerSetup& setup) : worker(setup) {}
  bool isIdle() const { return !file && !finishing; }

  Worker worker;
  std::optional<size_t> file;  // in hand
  int threads = 0;
  int64_t read_before = 0;  // bytes, before the file in hand
  Batch batch;
  int64_t draft = 0;
  bool due = false;  // the batch is to be finished as soon as the worker is idle
  bool finishing = false;
};

class Pool {
 public:
  Pool(WorkerSetup setup, std::span<const int64_t> sizes, const WorkLimits& limits,
       const PoolCallbacks& callbacks)
      : setup_(std::move(setup)),
        sizes_(sizes),
        limits_(limits),
        callbacks_(callbacks),
        bytes_left_(std::reduce(sizes.begin(), sizes.end())),
        usual_workers_(std::clamp<int64_t>(limits.memory / kUsualWorkerBytes, 1, cores_)),
        progress_("MB", bytes_left_ / kMegabyte),
        shown_(sizes.size()) {
    for (size_t file = 0; file < sizes.size(); ++file) queue_.emplace(-sizes[file], file);
    setup_.expected_descriptors =
        bytes_left_ / kBytesPerDescriptor / std::min(most_workers_, sizes.size()) + 1;
    setup_.posting_memory = std::min<int64_t>(kMostPostingBytes, limits.memory / most_workers_ / 4);
  }

  void run() {
    for (giveOrders(); !slots_.empty() || !batches_.empty(); giveOrders()) {
      // Only now, so that the workers are busy meanwhile.
      handOver();
      if (slots_.empty()) continue;
      awaitAnswers();
      watch();
    }
  }

 private:
  using Clock = std::chrono::steady_clock;

  int freeThreads() const {
    int free = cores_;
    for (const Slot& slot : slots_) free -= slot.threads;
    return free;
  }

  void giveOrders() {
    // Much smaller files may well have smaller frames.
    constexpr int64_t kMuchSmaller = 4;
    if (!queue_.empty() && sizes_[queue_.begin()->second] * kMuchSmaller < crowded_size_) {
      most_workers_ = usual_workers_;
      crowded_size_ = 0;
    }
    for (Slot& slot : slots_) {
      if (slot.isIdle() && !slot.due) startFile(slot);
      if (slot.isIdle() && !slot.batch.outcomes.empty()) {
        slot.finishing = true;
        slot.threads = 1;
        slot.worker.finish();
      }
    }
    slots_.remove_if([](const Slot& slot) { return slot.isIdle(); });
    while (!queue_.empty() && slots_.size() < most_workers_ && freeThreads() > 0) {
      startFile(slots_.emplace_back(setup_));
      setup_.device.verbose = false;
    }
    if (queue_.empty()) lendFreeThreads();
  }

  // The largest file goes first, and gets its share of the cores, so that all finish together.
  void startFile(Slot& slot) {
    if (queue_.empty() || freeThreads() <= 0) return;
    const size_t file = queue_.extract(queue_.begin()).value().second;
    const double share = static_cast<double>(sizes_[file]) / std::max<int64_t>(bytes_left_, 1);
    const int fair = (cores_ + most_workers_ - 1) / most_workers_;
    const int wanted = std::max<int>(fair, std::lround(cores_ * share));
    slot.threads = lean_.contains(file) ? 1 : std::min(wanted, freeThreads());
    slot.file = file;
    slot.read_before = slot.worker.bytesRead();
    if (slot.batch.outcomes.empty()) {
      slot.draft = ++drafts_;
      slot.batch.segment = setup_.draft_path(slot.draft);
    }
    slot.worker.add(file, slot.draft, slot.threads);
  }

  void lendFreeThreads() {
    for (int free = freeThreads(); free > 0; --free) {
      Slot* neediest = nullptr;
      for (Slot& slot : slots_) {
        if (!slot.file || lean_.contains(*slot.file)) continue;
        if (!neediest || slot.threads < neediest->threads) neediest = &slot;
      }
      if (neediest) neediest->worker.raiseThreads(++neediest->threads);
    }
  }

  void handOver() {
    for (const Batch& batch : std::exchange(batches_, {})) {
      callbacks_.take(batch);
      commit_at_ = std::min(commit_at_, age_ + kCommitDelay);
    }
    if (age_ >= next_cut_) {
      for (Slot& slot : slots_) slot.due = !slot.batch.outcomes.empty();
      next_cut_ = age_ + std::min(age_, kLongestBatch);
    }
    if (age_ >= commit_at_) {
      callbacks_.checkpoint();
      commit_at_ = INFINITY;
    }
  }

  void awaitAnswers() {
    std::vector<pollfd> polled;
    for (const Slot& slot : slots_) polled.push_back({slot.worker.fd(), POLLIN, 0});
    poll(polled.data(), polled.size(), static_cast<int>(kWatchInterval * 1000));
    auto slot = slots_.begin();
    for (const pollfd& one : polled) {
      const auto current = slot++;
      if (one.revents != 0) takeAnswer(current);
    }
  }

  void takeAnswer(std::list<Slot>::iterator slot) {
    std::optional<FileOutcome> outcome = slot->worker.answer();
    if (!outcome) return giveUp(slot, outcomeOfDeath(slot->worker.death()));
    if (const std::optional<size_t> file = std::exchange(slot->file, {})) {
      settle(*file, std::move(*outcome), slot->batch);
    } else {
      batches_.push_back(std::exchange(slot->batch, {}));
      slot->finishing = slot->due = false;
    }
    slot->threads = 0;
  }

  void settle(size_t file, FileOutcome outcome, Batch& batch) {
    batch.outcomes.emplace_back(file, std::move(outcome));
    bytes_left_ -= sizes_[file];
    showProgress(file, sizes_[file]);
  }

  void showProgress(size_t file, int64_t bytes_done) {
    const int64_t done = std::clamp(bytes_done, shown_[file], sizes_[file]);
    progress_.advance((done - std::exchange(shown_[file], done)) / kMegabyte);
  }

  // Ends a worker. Its file in hand gets `blame`, or else is done again like the rest of its batch.
  void giveUp(std::list<Slot>::iterator slot, const std::optional<FileOutcome>& blame) {
    for (const auto& [file, outcome] : slot->batch.outcomes) {
      queue_.emplace(-sizes_[file], file);
      bytes_left_ += sizes_[file];
    }
    if (const std::optional<size_t> file = slot->file) {
      if (blame) {
        settle(*file, *blame, batches_.emplace_back());
      } else {
        queue_.emplace(-sizes_[*file], *file);
      }
    } else if (blame && ++blameless_deaths_ > kMostBlamelessDeaths) {
      throw FileError(slot->batch.segment, "cannot write: workers keep dying");
    }
    const std::string draft = slot->batch.segment;
    slots_.erase(slot);
    unlink(draft.c_str());
  }

  void watch() {
    const Clock::time_point now = Clock::now();
    const double passed = std::chrono::duration<double>(now - watched_).count();
    if (passed < kWatchInterval) return;
    watched_ = now;
    age_ += passed;
    for (auto next = slots_.begin(); next != slots_.end();) {
      const auto slot = next++;
      if (!slot->file) continue;
      showProgress(*slot->file, slot->worker.bytesRead() - slot->read_before);
      if (const std::optional<ChildDeath> hang = slot->worker.hang(limits_.timeout))
        giveUp(slot, outcomeOfDeath(*hang));
    }
    keepWithinMemory();
  }

  // First by running fewer workers, then by giving the last one a single thread, and then by failing its
  // file.
  void keepWithinMemory() {
    int64_t used = anonymousMemory(getpid());
    if (used > limits_.memory) {
      throw std::runtime_error(
          fmt::format("--memory is too small: the lists of files alone take {} MB", used >> 20));
    }
    int64_t most = -1;
    auto largest = slots_.end();
    for (auto slot = slots_.begin(); slot != slots_.end(); ++slot) {
      const int64_t memory = slot->worker.memory();
      used += memory;
      if (slot->file && memory > most) std::tie(most, largest) = std::pair(memory, slot);
    }
    if (used <= limits_.memory || largest == slots_.end()) return;
    most_workers_ = std::max<size_t>(1, slots_.size() - 1);
    crowded_size_ = sizes_[largest->file.value_or(0)];
    if (slots_.size() > 1 || lean_.insert(largest->file.value_or(0)).second) return giveUp(largest, {});
    giveUp(largest, {{Status::kFailed, Retry::kAlways, "needs more memory than --memory allows"}});
  }

  WorkerSetup setup_;
  std::span<const int64_t> sizes_;
  const WorkLimits& limits_;
  const PoolCallbacks& callbacks_;
  const int cores_ = threadCount();
  int64_t bytes_left_;
  size_t usual_workers_;
  size_t most_workers_ = usual_workers_;
  int64_t crowded_size_ = 0;  // of the last file that memory was too short for
  Progress progress_;
  std::vector<int64_t> shown_;  // bytes of each file that the progress bar has counted

  std::set<std::pair<int64_t, size_t>> queue_;  // minus the size, and the file
  std::set<size_t> lean_;                       // files that get one thread, to save memory
  std::list<Slot> slots_;
  std::vector<Batch> batches_;  // finished, and not yet handed over
  int64_t drafts_ = 0;
  int blameless_deaths_ = 0;

  Clock::time_point watched_ = Clock::now();
  double age_ = 0;  // seconds since the start
  double next_cut_ = kShortestBatch;
  double commit_at_ = INFINITY;
};

}  // namespace

void runWorkers(WorkerSetup setup, std::span<const int64_t> sizes, const WorkLimits& limits,
                const PoolCallbacks& callbacks) {
  if (!sizes.empty()) Pool(std::move(setup), sizes, limits, callbacks).run();
}

}  // namespace micc
