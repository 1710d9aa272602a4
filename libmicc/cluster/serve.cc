#include "libmicc/cluster/serve.h"

#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <condition_variable>
#include <cstdlib>
#include <mutex>
#include <thread>

#include "libmicc/io/channel.h"
#include "libmicc/io/version.h"
#include "proto/cluster.pb.h"

namespace micc {
namespace {

std::vector<std::string> task_arguments;

struct ReceivedCall {
  std::string name;
  std::string request;
};

ReceivedCall receiveCall(Channel& channel) {
  ReceivedCall call;
  call.name = channel.nextBytes();
  call.request = channel.nextBytes();
  proto::CallEnding unused;
  channel.ending(unused);
  return call;
}

const ServedProcedure& procedureFor(const ReceivedCall& call, const Procedures& procedures, Callers caller) {
  const auto found = std::ranges::find(procedures, call.name, &ServedProcedure::name);
  if (found == procedures.end() || (caller == Callers::kAnyNode && found->callers != caller))
    throw std::runtime_error("no such procedure: " + call.name);
  return *found;
}

proto::CallEnding endingOf(const std::function<void()>& work) {
  proto::CallEnding ending;
  try {
    work();
  } catch (const FileError& error) {
    ending.set_fault(proto::CallEnding::FILE);
    ending.set_path(error.path());
    ending.set_cause(error.cause());
    ending.set_system_code(error.systemCode());
  } catch (const std::exception& error) {
    const bool unreachable = dynamic_cast<const Unreachable*>(&error) != nullptr;
    ending.set_fault(unreachable ? proto::CallEnding::UNREACHABLE : proto::CallEnding::OTHER);
    ending.set_cause(error.what());
  }
  return ending;
}

// Sends replies, and signs of life while a call is at work. Those stop if it does nothing for `patience`
// seconds, as on a disk that hangs.
class Replier {
 public:
  explicit Replier(double patience) : patience_(patience) {}

  void begin() { busy_ = true; }
  void reply(std::string_view bytes) {
    const std::lock_guard lock(mutex_);
    channel_.sendBytes(bytes);
  }
  void end(const proto::CallEnding& ending) {
    const std::lock_guard lock(mutex_);
    busy_ = false;
    channel_.end(ending);
  }

 private:
  using Clock = std::chrono::steady_clock;

  // Of all threads but this one.
  static std::chrono::microseconds othersProcessorTime() {
    const auto timeOf = [](clockid_t clock) {
      timespec time{};
      clock_gettime(clock, &time);
      return std::chrono::seconds(time.tv_sec) + std::chrono::nanoseconds(time.tv_nsec);
    };
    return std::chrono::duration_cast<std::chrono::microseconds>(timeOf(CLOCK_PROCESS_CPUTIME_ID) -
                                                                 timeOf(CLOCK_THREAD_CPUTIME_ID));
  }

  void beat(const std::stop_token& stop) {
    constexpr std::chrono::milliseconds kInterval(250);
    constexpr std::chrono::microseconds kLeastWork(100);
    std::condition_variable_any never;
    std::chrono::microseconds used{};
    Clock::time_point progressed = Clock::now();
    for (std::unique_lock lock(mutex_);
         !never.wait_for(lock, stop, kInterval, [&] { return stop.stop_requested(); });) {
      if (const auto now = othersProcessorTime(); !busy_ || now - used > kLeastWork) {
        used = now;
        progressed = Clock::now();
      }
      if (!busy_ || std::chrono::duration<double>(Clock::now() - progressed).count() > patience_) continue;
      try {
        channel_.sendBytes({});
        channel_.flush();
      } catch (const Channel::Closed&) {
        _exit(EXIT_FAILURE);  // nobody waits for the work any more
      }
    }
  }

  double patience_;
  std::atomic<bool> busy_ = false;
  std::mutex mutex_;  // guards the channel
  Channel channel_{-1, STDOUT_FILENO, [] {}};
  std::jthread beater_{[this](const std::stop_token& stop) { beat(stop); }};
};

}  // namespace

void serveLink(const Procedures& procedures, Callers caller) {
  try {
    Channel calls(STDIN_FILENO, STDOUT_FILENO, [] {});
    calls.sendBytes(version());
    calls.flush();
    // A forced command has not had it from the login.
    setenv(kHostVariable, std::string(calls.nextBytes()).c_str(), 1);
    auto others = unpacked<Neighbours>(calls.nextBytes());
    if (caller != Callers::kDriver) others.logins.clear();
    useNeighbours(others);
    for (Replier replier(others.task_timeout);;) {
      const ReceivedCall call = receiveCall(calls);
      replier.begin();
      replier.end(endingOf([&] {
        procedureFor(call, procedures, caller).run(call.request, [&](const std::string& reply) {
          replier.reply(reply);
        });
      }));
    }
  } catch (const Channel::Closed&) {
    return;
  }
}

bool serveTask(const Procedures& procedures, const std::vector<std::string>& files) {
  task_arguments = files;
  try {
    Channel channel(STDIN_FILENO, STDOUT_FILENO, [] {});
    const ReceivedCall call = receiveCall(channel);
    procedureFor(call, procedures, Callers::kDriver).run(call.request, [&](const std::string& reply) {
      channel.sendBytes(reply);
    });
    channel.end(proto::CallEnding());
    return true;
  } catch (const Channel::Closed&) {
    throw std::runtime_error("stdin does not hold a call");
  } catch (const Unreachable& error) {
    report(error.what());
    return false;
  }
}

const std::vector<std::string>& taskArguments() { return task_arguments; }

}  // namespace micc
