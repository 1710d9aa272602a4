// Decoding in other processes, so that a decoder that crashes, hangs or takes too much memory costs one file.
//
//   void serveLengths(Worker& worker) {
//     worker.serve([&](const WorkerJob& job) { worker.channel().send(lengthOf(job.files[0])); });
//   }
//   WorkerPool pool(serveLengths, limits);
//   pool.pipelineOver(paths, [&](const std::string& path) { ... pool.run({{path}}, read) ... }, deliver);
//
// A job is a call that waits, and the calling thread lends its core to the worker. The program must have
// called startLauncher().
#pragma once

#include <chrono>
#include <condition_variable>
#include <exception>
#include <list>
#include <mutex>
#include <optional>

#include "libmicc/io/parallel.h"
#include "libmicc/io/work_limits.h"
#include "libmicc/video/worker.h"

namespace micc {

// Thread-safe. Workers start when they are needed, and end with the pool.
class WorkerPool {
 public:
  using Main = void (*)(Worker&);
  using Talk = std::function<void(Channel&)>;

  // `greet` sends each new worker what its `main` reads before it serves. `most_workers` is for a
  // caller that knows how many of its jobs fit in memory.
  WorkerPool(Main main, const WorkLimits& limits, Talk greet = {}, std::optional<int> most_workers = {});
  ~WorkerPool();

  // Has a worker do the job, and calls read() to take its reply as it comes. read() is called again, for the
  // whole reply, if the job has to start over. `meanwhile` is called on this thread several times a second,
  // with the bytes that the job has read from files. A fault that is about none of the job's files is thrown.
  std::optional<JobFault> run(const WorkerJob& job, const Talk& read,
                              const std::function<void(int64_t)>& meanwhile = {});

  // Workers no longer end with a loop, for a caller that will have another.
  void keepWorkers() { keep_workers_ = true; }

  // Within read(), for a reply that there is no room for yet. Other jobs get this one's cores meanwhile.
  // `ready` is asked again after each result that pipelineOver() has delivered.
  void pauseUntil(Channel& reply, const std::function<bool()>& ready);

  // The loops of parallel.h, for work that calls run(). An exception ends the jobs that are under way, so
  // that none holds up a run that has failed. A worker ends once the loop has nothing left for it.
  void forEach(size_t count, const std::function<void(size_t)>& work) {
    unbegun_ = count;
    parallelFor(count, 1, [&](size_t number, size_t) {
      --unbegun_;
      guarded([&] { work(number); });
    });
  }
  template <typename Items, typename Work, typename Sink>
  void pipelineOver(const Items& items, Work work, Sink sink) {
    unbegun_ = items.size();
    micc::pipelineOver(
        items,
        [&](const auto& item) {
          --unbegun_;
          return guarded([&] { return work(item); });
        },
        [&](auto result) {
          guarded([&] { sink(std::move(result)); });
          announce(nullptr);
        });
  }

 private:
  using Clock = std::chrono::steady_clock;
  struct Slot;
  struct Order;

  template <typename Action>
  std::invoke_result_t<Action> guarded(const Action& action) {
    try {
      return action();
    } catch (...) {
      announce(std::current_exception());
      throw;
    }
  }
  // Wakes the calls that wait. All calls throw `failure` from now on, if there is one.
  void announce(const std::exception_ptr& failure);

  std::optional<JobFault> attempt(Slot& slot, const WorkerJob& job, const Order& order, const Talk& read);
  Slot& acquire(bool fresh, bool lean);
  void release(Slot& slot, bool reusable);
  void watch(Slot& slot);
  // These three are called under the lock.
  int busyWorkers() const;
  void shareCores();
  void keepWithinMemory();

  const Main main_;
  const WorkLimits limits_;
  const Talk greet_;
  const int usual_workers_;
  std::atomic<size_t> unbegun_ = 1;  // items of the loop; never 0 before there has been one
  std::atomic<bool> keep_workers_ = false;

  std::mutex mutex_;  // guards the rest
  std::condition_variable changed_;
  std::list<Slot> slots_;  // in the order that their jobs began
  int most_workers_ = usual_workers_;
  bool room_for_more_ = true;  // as far as memory has been seen since a job last ended
  Clock::time_point weighed_ = Clock::now();
  // Calls get workers in the order that they came.
  size_t turns_taken_ = 0;
  size_t turns_served_ = 0;
  std::exception_ptr abandoned_;
};

}  // namespace micc
