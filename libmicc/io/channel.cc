#include "libmicc/io/channel.h"

#include <utility>

#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

namespace micc {
namespace {

struct FrameStart {
  uint32_t size = 0;
  uint32_t last = 0;
};

}  // namespace

void Channel::sendFrame(std::string_view bytes, bool last) {
  // Waking the other process for less would cost more than the copying does.
  constexpr size_t kLeastSent = 64 << 10;
  const FrameStart start{static_cast<uint32_t>(bytes.size()), last};
  unsent_.append(reinterpret_cast<const char*>(&start), sizeof start).append(bytes);
  if (last || unsent_.size() >= kLeastSent) flush();
}

void Channel::flush() {
  std::string frames = std::exchange(unsent_, {});
  transfer(frames, true);
}

bool Channel::receiveFrame() {
  if (ended_) return false;
  FrameStart start;
  transfer({reinterpret_cast<char*>(&start), sizeof start}, false);
  if (start.size > kMaxRecordBytes) throw Closed();
  frame_.resize(start.size);
  transfer(frame_, false);
  ended_ = start.last != 0;
  return !ended_;
}

bool Channel::next(Message& message) {
  if (!receiveFrame()) return false;
  if (!message.ParseFromString(frame_)) throw Closed();
  return true;
}

bool Channel::next(std::string_view& bytes) {
  if (!receiveFrame()) return false;
  bytes = frame_;
  return true;
}

std::string_view Channel::nextBytes() {
  if (!receiveFrame()) throw Closed();
  return frame_;
}

void Channel::ending(Message& last_word) {
  while (receiveFrame()) continue;
  ended_ = false;
  if (!last_word.ParseFromString(std::exchange(frame_, {}))) throw Closed();
}

void Channel::transfer(std::span<char> bytes, bool sending) {
  const int fd = sending ? output_ : input_;
  while (!bytes.empty()) {
    watch_();
    ssize_t moved = sending ? ::send(fd, bytes.data(), bytes.size(), MSG_DONTWAIT | MSG_NOSIGNAL)
                            : recv(fd, bytes.data(), bytes.size(), MSG_DONTWAIT);
    if (moved < 0 && errno == ENOTSOCK)
      moved = sending ? write(fd, bytes.data(), bytes.size()) : read(fd, bytes.data(), bytes.size());
    if (moved > 0) {
      bytes = bytes.subspan(moved);
      continue;
    }
    if (moved == 0 || errno != EAGAIN) throw Closed();
    pollfd ready{fd, static_cast<short>(sending ? POLLOUT : POLLIN), 0};
    poll(&ready, 1, static_cast<int>(kWatchInterval * 1000));
  }
}

}  // namespace micc
