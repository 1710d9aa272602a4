// Messages between two processes of one program, over a stream socket or two pipes.
#pragma once

#include <cstring>
#include <functional>
#include <string>
#include <string_view>
#include <type_traits>

#include "libmicc/io/records.h"

namespace micc {

// Messages come in series, and the sender may hold them back until a series ends.
class Channel {
 public:
  // Thrown once the other process has gone.
  struct Closed {};
  static constexpr double kWatchInterval = 0.05;  // seconds

  // `watch` is called before each step, and every kWatchInterval of a wait. It may throw.
  Channel(int socket, std::function<void()> watch) : Channel(socket, socket, std::move(watch)) {}
  // Pipes and files are waited for without a call of `watch`.
  Channel(int input, int output, std::function<void()> watch)
      : input_(input), output_(output), watch_(std::move(watch)) {}

  void send(const Message& message) { sendBytes(message.SerializeAsString()); }
  void sendBytes(std::string_view bytes) { sendFrame(bytes, false); }
  // Ends the series, with a last word that the other side finds in ending().
  void end(const Message& last_word) { sendFrame(last_word.SerializeAsString(), true); }
  // Sends what is held back.
  void flush();

  // false at the end of a series.
  bool next(Message& message);
  bool next(std::string_view& bytes);
  // Of a message that must come. Valid until the next is read.
  std::string_view nextBytes();
  // Passes over what is left of the series, and moves on to the next one.
  void ending(Message& last_word);

  // Both sides are the same program, so plain values need no encoding.
  template <typename Value>
  void sendValue(const Value& value) {
    static_assert(std::is_trivially_copyable_v<Value>);
    sendBytes({reinterpret_cast<const char*>(&value), sizeof value});
  }
  template <typename Value>
  Value nextValue() {
    Value value;
    const std::string_view bytes = nextBytes();
    if (bytes.size() != sizeof value) throw Closed();
    std::memcpy(&value, bytes.data(), sizeof value);
    return value;
  }

 private:
  void sendFrame(std::string_view bytes, bool last);
  bool receiveFrame();
  void transfer(std::span<char> bytes, bool sending);

  int input_;
  int output_;
  std::function<void()> watch_;
  std::string unsent_;
  std::string frame_;
  bool ended_ = false;
};

}  // namespace micc
