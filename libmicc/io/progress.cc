#include "libmicc/io/progress.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <utility>

#include "libmicc/io/error.h"

namespace micc {
namespace {

std::string roughDuration(int64_t seconds) {
  return seconds < 7200 ? fmt::format("{} minutes", seconds / 60) : fmt::format("{} hours", seconds / 3600);
}

}  // namespace

Progress::Progress(std::string unit, double total)
    : unit_(std::move(unit)), total_(total), visible_(isatty(STDERR_FILENO) != 0) {}

Progress::~Progress() {
  if (drawn_ != start_) std::fputs("\r\033[K", stderr);
}

void Progress::advance(double amount) {
  constexpr auto kRedrawEvery = std::chrono::milliseconds(200);
  constexpr size_t kBarWidth = 24;
  // The rate of the first seconds says little.
  constexpr auto kLeastToAdvise = std::chrono::seconds(5);
  constexpr int64_t kLongSeconds = 600;
  if (!visible_) return;
  const std::lock_guard lock(mutex_);
  done_ += amount;
  const Clock::time_point now = Clock::now();
  if (now - drawn_ < kRedrawEvery || done_ <= 0) return;
  drawn_ = now;

  const double rate = done_ / std::chrono::duration<double>(now - start_).count();
  std::string line = fmt::format("{:.0f} {}, {:.1f}/s", done_, unit_, rate);
  if (total_ > 0) {
    const auto filled = static_cast<size_t>(kBarWidth * std::min(1.0, done_ / total_));
    const auto left = static_cast<int64_t>(std::max(0.0, total_ - done_) / rate);
    if (!advice_.empty() && left > kLongSeconds && now - start_ >= kLeastToAdvise) {
      std::fputs("\r\033[K", stderr);
      report(fmt::format("this will take about {}; {}", roughDuration(left), std::exchange(advice_, {})));
    }
    line = fmt::format("[{:<{}}] {:.0f}/{:.0f} {}, {:.1f}/s, {}:{:02}:{:02} left", std::string(filled, '#'),
                       kBarWidth, done_, total_, unit_, rate, left / 3600, left / 60 % 60, left % 60);
  }
  std::fputs(("\r" + line + "\033[K").c_str(), stderr);
}

}  // namespace micc
