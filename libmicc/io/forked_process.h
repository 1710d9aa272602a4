// A forked process that answers orders, so that a decoder that crashes or hangs takes nothing else with it.
#pragma once

#include <sys/types.h>

#include <atomic>
#include <chrono>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <type_traits>

#include "libmicc/io/file.h"

namespace micc {

// How often to look at a child's progress, in seconds.
constexpr double kWatchInterval = 0.05;

// Zeroed bytes that this process shares with those that it forks from now on.
std::shared_ptr<void> sharedBytes(size_t count);

template <typename Value>
requires std::is_trivially_destructible_v<Value> std::shared_ptr<Value> sharedWithChildren() {
  const std::shared_ptr<void> bytes = sharedBytes(sizeof(Value));
  return {bytes, new (bytes.get()) Value{}};
}

struct ChildDeath {
  bool own_fault;  // and not a signal from the user, or from a kernel that is short of memory
  std::string cause;
};

// The process ends with this object, or with its parent.
class ForkedProcess {
 public:
  // `serve` runs in the child, on the child's copy of this object. No other thread may be running.
  explicit ForkedProcess(const std::function<void(ForkedProcess&)>& serve);
  ForkedProcess(const ForkedProcess&) = delete;
  ForkedProcess& operator=(const ForkedProcess&) = delete;
  ~ForkedProcess();

  // To the other process. If that is dead, receive() will say so.
  template <typename Message>
  requires std::is_trivially_copyable_v<Message>
  void send(const Message& message) { sendBytes(&message, sizeof message); }

  // Waits. nullopt if the other process has died.
  template <typename Message>
  std::optional<Message> receive() {
    Message message;
    return receiveBytes(&message, sizeof message) ? std::optional(message) : std::nullopt;
  }

  // For the child, on any thread.
  void noteProgress() { *progressed_ = true; }

  // The rest is for the parent.
  pid_t pid() const { return pid_; }
  // Readable when receive() would not wait.
  int fd() const { return socket_.get(); }
  // After receive() has given nullopt.
  ChildDeath death();
  // Set once `timeout` seconds have passed since the last order or progress. Ask every kWatchInterval.
  std::optional<ChildDeath> hang(double timeout);

 private:
  using Clock = std::chrono::steady_clock;

  void sendBytes(const void* bytes, size_t count);
  bool receiveBytes(void* bytes, size_t count);

  std::shared_ptr<std::atomic<bool>> progressed_ = sharedWithChildren<std::atomic<bool>>();
  FileHandle socket_;
  pid_t pid_ = 0;
  Clock::time_point watched_ = Clock::now();
  double stalled_ = 0;  // seconds
};

}  // namespace micc
