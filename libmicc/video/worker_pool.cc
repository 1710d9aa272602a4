#include "libmicc/video/worker_pool.h"

#include <fmt/core.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstring>
#include <set>
#include <utility>

#include "libmicc/io/launcher.h"
#include "libmicc/video/decoder_choice.h"
#include "libmicc/video/members.h"
#include "proto/worker.pb.h"

namespace micc {
namespace {

using Blame = JobFault::Blame;
constexpr std::chrono::duration<double> kWatchPeriod(Channel::kWatchInterval);

// Thrown through a job's read().
struct WorkerHung {};

JobFault faultOfDeath(const std::string& path, int signal) {
  // These come from the user, or from a kernel that is short of memory.
  const bool stopped = std::set{SIGKILL, SIGTERM, SIGINT, SIGHUP, SIGXCPU}.contains(signal);
  return {{path, fmt::format("the decoder {} ({})", stopped ? "was stopped" : "crashed",
                             signal == 0 ? "exited" : strsignal(signal))},
          stopped ? Blame::kPassing : Blame::kDecoder,
          true};
}

std::optional<JobFault> faultOfReply(const proto::WorkerFault& fault, const WorkerJob& job) {
  if (fault.cause().empty() && !fault.has_path()) return std::nullopt;
  if (!fault.has_path()) throw std::runtime_error(fault.cause());
  const FileError error(fault.path(), fault.cause(), fault.system_code());
  if (std::ranges::count(job.files, fault.path()) == 0) throw FileError(error);  // as about a scratch file
  return JobFault{error, static_cast<Blame>(fault.blame())};
}

}  // namespace

struct WorkerPool::Slot {
  enum class State { kIdle, kBusy, kPaused };
  // Why the pool has killed it.
  enum class Eviction { kNone, kSpare, kCrowded, kTooLarge };

  // Under the pool's lock.
  State state = State::kBusy;
  Eviction eviction = Eviction::kNone;
  pid_t pid = 0;  // while it runs
  int64_t inherited_memory = 0;
  bool lean = false;  // it has one thread, to save memory

  // The rest belongs to the thread whose job it has.
  FileHandle board_file{memfd_create("micc-worker", MFD_CLOEXEC)};
  std::shared_ptr<WorkerBoard> board = WorkerBoard::map(board_file);
  std::optional<LaunchedProcess> process;
  std::optional<Channel> channel;
  std::function<void(int64_t)> meanwhile;
  int64_t read_before = 0;  // bytes, before this job
  Clock::time_point watched = Clock::now();
  double stalled = 0;  // seconds
  int jobs = 0;
  bool died = false;
  bool hung = false;
};

// A job as it is sent. Members of archives are found and unpacked here, once, however often workers open
// them.
struct WorkerPool::Order {
  explicit Order(const WorkerJob& job) {
    message.mutable_files()->Assign(job.files.begin(), job.files.end());
    message.set_details(job.details);
    for (const std::string& gpu : chosenDecodingGpus()) message.add_decoding_gpus(gpu);
    for (const std::string& path : job.files) {
      const std::optional<MemberBytes> member = locateMember(path);
      if (!member) continue;
      proto::WorkerJob::Member& lent = *message.add_members();
      lent.set_path(path);
      lent.set_file(member->file);
      lent.set_offset(member->offset);
      lent.set_status(&member->status, sizeof member->status);
      unpacked.push_back(member->unpacked);
    }
  }

  proto::WorkerJob message;
  std::vector<std::shared_ptr<ScratchFile>> unpacked;
};

WorkerPool::WorkerPool(Main main, const WorkLimits& limits, Talk greet, std::optional<int> most_workers)
    : main_(main),
      limits_(limits),
      greet_(std::move(greet)),
      usual_workers_(
          std::clamp<int64_t>(most_workers.value_or(limits.memory / kUsualWorkerBytes), 1, threadCount())) {}

WorkerPool::~WorkerPool() = default;

std::optional<JobFault> WorkerPool::run(const WorkerJob& job, const Talk& read,
                                        const std::function<void(int64_t)>& meanwhile) {
  std::optional<Order> order;
  try {
    order.emplace(job);
  } catch (const FileError& error) {
    if (std::ranges::count(job.files, error.path()) == 0) throw;
    return JobFault{error, error.systemCode() == 0 ? Blame::kFile : Blame::kPassing};
  }
  for (bool fresh = false, lean = false;; fresh = true) {
    Slot& slot = acquire(fresh, lean);
    slot.meanwhile = meanwhile;
    std::optional<JobFault> fault = attempt(slot, job, *order, read);
    const Slot::Eviction eviction = slot.died ? slot.eviction : Slot::Eviction::kNone;
    // An earlier file may have damaged its memory, or it may have been killed between jobs.
    const bool inherited = slot.died && slot.jobs > 1;
    const bool lost = slot.died || slot.hung;
    release(slot, !lost);
    // It may have been the driver, or the memory that the driver takes.
    if (lost && order->message.decoding_gpus_size() > 0) {
      order->message.clear_decoding_gpus();
      continue;
    }
    if (eviction == Slot::Eviction::kTooLarge && std::exchange(lean, true))
      return JobFault{
          {fault.value().error.path(), "needs more memory than --memory allows"}, Blame::kPassing, true};
    if (eviction == Slot::Eviction::kNone && !inherited) return fault;
  }
}

std::optional<JobFault> WorkerPool::attempt(Slot& slot, const WorkerJob& job, const Order& order,
                                            const Talk& read) {
  const bool is_new = slot.jobs++ == 0;
  slot.board->file = 0;
  slot.board->progressed = true;
  if (is_new) {
    slot.board->entry = main_;
    slot.channel.emplace(slot.process.emplace(Worker::run, slot.board_file).socket(), [&] { watch(slot); });
    const std::lock_guard lock(mutex_);
    slot.pid = slot.process->pid();
    slot.inherited_memory = anonymousMemory(slot.pid);
    shareCores();
  }
  Channel& channel = slot.channel.value();
  if (slot.meanwhile) slot.read_before = bytesRead(slot.pid);
  try {
    if (is_new && greet_) greet_(channel);
    channel.end(order.message);
    read(channel);
    proto::WorkerFault fault;
    channel.ending(fault);
    return faultOfReply(fault, job);
  } catch (const Channel::Closed&) {
    slot.died = true;
  } catch (const WorkerHung&) {
    slot.hung = true;
  }
  {
    const std::lock_guard lock(mutex_);
    slot.pid = 0;
  }
  const int signal = slot.process.value().end();
  const std::string& path = job.files[std::min<size_t>(slot.board->file, job.files.size() - 1)];
  if (slot.hung)
    return JobFault{{path, "the decoder hung: no progress within the time-out"}, Blame::kDecoder, true};
  return faultOfDeath(path, signal);
}

WorkerPool::Slot& WorkerPool::acquire(bool fresh, bool lean) {
  std::list<Slot> replaced;  // ends after the lock is given up
  std::unique_lock lock(mutex_);
  const size_t turn = turns_taken_++;
  changed_.wait(lock, [&] { return abandoned_ || (turn == turns_served_ && busyWorkers() < most_workers_); });
  if (abandoned_) std::rethrow_exception(abandoned_);
  ++turns_served_;
  changed_.notify_all();

  const auto idle = std::ranges::find(slots_, Slot::State::kIdle, &Slot::state);
  const bool reuse = idle != slots_.end() && !fresh && idle->eviction == Slot::Eviction::kNone;
  std::list<Slot>& destination = reuse ? slots_ : replaced;
  if (idle != slots_.end()) destination.splice(destination.end(), slots_, idle);
  Slot& slot = reuse ? slots_.back() : slots_.emplace_back();
  slot.state = Slot::State::kBusy;
  slot.lean = lean;
  shareCores();
  return slot;
}

void WorkerPool::release(Slot& slot, bool reusable) {
  const std::lock_guard lock(mutex_);
  slot.state = Slot::State::kIdle;
  if (!reusable) {
    slots_.remove_if([&](const Slot& other) { return &other == &slot; });
  } else if (unbegun_ == 0 && !keep_workers_ && turns_taken_ == turns_served_) {
    // Ending takes a few milliseconds, which are best spent while the caller works on the reply.
    slot.eviction = Slot::Eviction::kSpare;
    slot.process.value().kill();
  } else if (std::exchange(room_for_more_, true)) {
    most_workers_ = std::min(most_workers_ + 1, usual_workers_);
  }
  changed_.notify_all();
}

void WorkerPool::pauseUntil(Channel& reply, const std::function<bool()>& ready) {
  std::unique_lock lock(mutex_);
  Slot& slot =
      *std::ranges::find_if(slots_, [&](const Slot& one) { return one.pid && &*one.channel == &reply; });
  slot.state = Slot::State::kPaused;
  changed_.notify_all();
  changed_.wait(lock, [&] { return abandoned_ || ready(); });
  if (abandoned_) std::rethrow_exception(abandoned_);
  slot.state = Slot::State::kBusy;
  shareCores();
}

void WorkerPool::announce(const std::exception_ptr& failure) {
  const std::lock_guard lock(mutex_);
  if (!abandoned_) abandoned_ = failure;
  changed_.notify_all();
}

void WorkerPool::watch(Slot& slot) {
  const Clock::time_point now = Clock::now();
  const std::chrono::duration<double> passed = now - slot.watched;
  if (passed < kWatchPeriod) return;
  slot.watched = now;
  // After Ctrl-Z or a laptop's sleep, much time has passed without the worker's having had any.
  slot.stalled =
      slot.board->progressed.exchange(false) ? 0 : slot.stalled + std::min(passed, 4 * kWatchPeriod).count();
  if (slot.stalled > limits_.timeout) throw WorkerHung();
  {
    const std::lock_guard lock(mutex_);
    if (abandoned_) std::rethrow_exception(abandoned_);
    if (now - weighed_ >= kWatchPeriod) {
      weighed_ = now;
      keepWithinMemory();
      shareCores();
    }
  }
  if (slot.meanwhile) slot.meanwhile(bytesRead(slot.pid) - slot.read_before);
}

int WorkerPool::busyWorkers() const {
  return static_cast<int>(std::ranges::count(slots_, Slot::State::kBusy, &Slot::state));
}

// Besides their callers' cores, workers get those of the calls that wait, and those that nothing uses.
void WorkerPool::shareCores() {
  const int calls =
      static_cast<int>(slots_.size() - std::ranges::count(slots_, Slot::State::kIdle, &Slot::state) +
                       turns_taken_ - turns_served_);
  int cores = std::min(calls + idleCores(), threadCount());
  int workers = busyWorkers();
  for (Slot& slot : slots_) {
    if (slot.state != Slot::State::kBusy) continue;
    const int share = slot.lean ? 1 : std::max(1, (cores + workers - 1) / workers);
    slot.board->threads = share;
    cores -= share;
    --workers;
  }
}

// First by running fewer workers, then by giving the last one a single thread, and then by failing its job.
// The oldest job is the last to give way, so that one always gets on.
void WorkerPool::keepWithinMemory() {
  int64_t used = anonymousMemory(getpid());
  int64_t largest = 0;
  std::vector<std::pair<Slot*, int64_t>> running;
  for (Slot& slot : slots_) {
    if (slot.pid == 0 || slot.eviction != Slot::Eviction::kNone) continue;
    const int64_t memory = std::max<int64_t>(0, anonymousMemory(slot.pid) - slot.inherited_memory);
    running.emplace_back(&slot, memory);
    used += memory;
    largest = std::max(largest, memory);
  }
  if (used + largest > limits_.memory) room_for_more_ = false;
  std::stable_partition(running.begin(), running.end(),
                        [](const auto& one) { return one.first->state == Slot::State::kBusy; });
  while (used > limits_.memory && !running.empty()) {
    const auto [victim, memory] = running.back();
    running.pop_back();
    // No file is blamed for what this process takes.
    if (running.empty() && memory < limits_.memory / 2) return;
    if (victim->state == Slot::State::kBusy) most_workers_ = std::max<int>(1, std::ssize(running));
    victim->eviction = running.empty() ? Slot::Eviction::kTooLarge : Slot::Eviction::kCrowded;
    kill(victim->pid, SIGKILL);
    used -= memory;
  }
}

}  // namespace micc
