#include "libmicc/io/parallel.h"

#include <sched.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <condition_variable>
#include <exception>
#include <list>
#include <map>
#include <mutex>
#include <thread>
#include <utility>
#include <vector>

// Plain threads, not a pool library: Debian has no static oneTBB for the self-contained builds that GPU nodes
// need.

namespace micc {
namespace {

int usableCores() {
  cpu_set_t cores;
  return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
}

std::atomic<int> thread_count = usableCores();

// The threads of one parallel call: the caller, and as many more as the budget allows as work goes on. A
// thread that runs out of work gives its core to the newest call that has asked for one in vain.
class Crew {
 public:
  explicit Crew(std::function<void(Crew&)> loop) : loop_(std::move(loop)) {}

  void run() {
    work();
    std::unique_lock lock(crews_mutex);
    leave();
    done_.wait(lock, [&] { return members_ == 0; });
    lock.unlock();
    if (last_to_leave_.joinable()) last_to_leave_.join();
    if (error_) std::rethrow_exception(error_);
  }

  // Called by a member that knows of more work.
  void recruit() {
    const std::lock_guard lock(crews_mutex);
    if (extra_threads + 1 < thread_count) {
      startThread();
    } else if (std::ranges::find(short_handed, this) == short_handed.end()) {
      short_handed.push_back(this);
    }
  }

  bool failed() const { return failed_; }

  static int idleCores() {
    const std::lock_guard lock(crews_mutex);
    return std::max(0, thread_count - 1 - extra_threads);
  }

 private:
  void work() {
    try {
      loop_(*this);
    } catch (...) {
      const std::lock_guard lock(crews_mutex);
      if (!failed_.exchange(true)) error_ = std::current_exception();
    }
  }

  // The rest is called under the lock.

  void startThread() {
    const auto own = threads_.emplace(threads_.end());
    *own = std::thread([this, own] {
      work();
      std::unique_lock lock(crews_mutex);
      std::thread earlier = std::exchange(last_to_leave_, std::move(*own));
      leave();
      threads_.erase(own);
      lock.unlock();
      if (earlier.joinable()) earlier.join();
    });
    ++members_;
    ++extra_threads;
  }

  // The last to leave passes its core on to the caller.
  void leave() {
    std::erase(short_handed, this);
    if (--members_ == 0) return done_.notify_one();
    --extra_threads;
    if (short_handed.empty()) return;
    Crew& other = *short_handed.back();
    short_handed.pop_back();
    try {
      other.startThread();
    } catch (const std::exception&) {  // It manages without.
    }
  }

  static inline std::mutex crews_mutex;
  static inline int extra_threads = 0;  // at work, besides one for the process
  static inline std::vector<Crew*> short_handed;

  std::function<void(Crew&)> loop_;
  int members_ = 1;
  std::list<std::thread> threads_;
  std::thread last_to_leave_;
  std::condition_variable done_;
  std::exception_ptr error_;
  std::atomic<bool> failed_ = false;
};

class Pipeline {
 public:
  explicit Pipeline(const std::function<detail::Job()>& next_job) : next_job_(next_job) {}

  void work(Crew& crew) {
    try {
      size_t number = 0;
      while (detail::Job job = take(number)) {
        crew.recruit();
        detail::Delivery delivery = job();
        job = nullptr;
        deliver(number, std::move(delivery));
      }
    } catch (...) {
      const std::lock_guard lock(mutex_);
      stopped_ = true;
      room_.notify_all();
      throw;
    }
  }

 private:
  // Enough that one slow item does not idle the other threads at once.
  static constexpr size_t kItemsPerThread = 4;
  // A thread that has waited this long for a slow item leaves, so that the item can use its core.
  static constexpr std::chrono::milliseconds kPatience{20};

  detail::Job take(size_t& number) {
    const std::lock_guard source_lock(source_mutex_);
    {
      std::unique_lock lock(mutex_);
      const auto hasRoom = [&] { return stopped_ || taken_ - delivered_ < kItemsPerThread * threadCount(); };
      if (!room_.wait_for(lock, kPatience, hasRoom) || stopped_ || exhausted_) return nullptr;
    }
    exhausted_ = true;  // and stays so if the source throws
    detail::Job job = next_job_();
    exhausted_ = !job;
    number = taken_++;
    return job;
  }

  void deliver(size_t number, detail::Delivery delivery) {
    std::unique_lock lock(mutex_);
    ready_.emplace(number, std::move(delivery));
    while (!stopped_) {
      auto next = ready_.extract(delivered_);
      if (!next) return;
      lock.unlock();
      next.mapped()();
      next = {};
      lock.lock();
      ++delivered_;
      room_.notify_all();
    }
  }

  const std::function<detail::Job()>& next_job_;

  std::mutex source_mutex_;  // guards the next two
  size_t taken_ = 0;
  bool exhausted_ = false;

  std::mutex mutex_;  // guards the rest
  std::condition_variable room_;
  std::map<size_t, detail::Delivery> ready_;
  size_t delivered_ = 0;
  bool stopped_ = false;
};

}  // namespace

int threadCount() { return thread_count; }
void setThreadCount(int count) { thread_count = count; }
int idleCores() { return Crew::idleCores(); }

void parallelFor(size_t count, size_t grain, const std::function<void(size_t, size_t)>& work) {
  std::atomic<size_t> next = 0;
  Crew([&](Crew& crew) {
    for (size_t begin = next.fetch_add(grain); begin < count && !crew.failed();
         begin = next.fetch_add(grain)) {
      if (next < count) crew.recruit();
      work(begin, std::min(count, begin + grain));
    }
  }).run();
}

void detail::runPipeline(const std::function<Job()>& next_job) {
  Pipeline state(next_job);
  Crew([&](Crew& crew) { state.work(crew); }).run();
}

}  // namespace micc
