// A progress bar with rate and time left, drawn only when stderr is a terminal.
#pragma once

#include <chrono>
#include <mutex>
#include <string>
#include <utility>

namespace micc {

class Progress {
 public:
  // `unit` is a plural, such as "videos". A total of 0 means unknown: only count and rate are shown.
  Progress(std::string unit, double total);
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress();

  // Says once, with this advice, how long the work will take, if that proves to be over ten minutes.
  void adviseIfLong(std::string advice) { advice_ = std::move(advice); }

  // Thread-safe.
  void advance(double amount = 1);

 private:
  using Clock = std::chrono::steady_clock;

  std::string unit_;
  std::string advice_;
  double total_;
  bool visible_;
  std::mutex mutex_;
  double done_ = 0;
  Clock::time_point start_ = Clock::now();
  Clock::time_point drawn_ = start_;
};

}  // namespace micc
