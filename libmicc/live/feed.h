// The bytes of a pipe or a growing file, in pieces that can each be decoded by themselves. A new piece starts
// where a container does, as when the program that writes the stream is started again.
#pragma once

#include <chrono>
#include <functional>
#include <string>
#include <string_view>

#include "libmicc/io/file.h"

namespace micc {

class Feed {
 public:
  // `go_on` is asked before each read and several times a second while nothing comes, with the seconds since
  // the last bytes. The stream ends when it returns false. A file has no other end.
  Feed(std::string path, std::function<bool(double silence)> go_on);

  // Moves on to the next piece, or to the rest of one that its reader gave up. False at the end of the
  // stream.
  bool nextPiece();
  // Waits for the piece's next bytes, which last until the next call. Empty at its end.
  std::string_view read();

  // Whether the piece has more, which nextPiece() would drop since it means nothing without its header.
  bool wouldDrop() const { return has_header_ && !piece_ended_; }

  // When the last bytes were read.
  std::chrono::system_clock::time_point arrival() const { return arrival_; }

 private:
  void fill();
  bool wasReplaced() const;

  std::string path_;
  std::function<bool(double)> go_on_;
  Input input_;
  bool grows_;
  std::chrono::system_clock::time_point arrival_ = std::chrono::system_clock::now();
  std::string held_;
  size_t given_ = 0;  // of those, by the last read()
  bool at_start_ = true;
  bool has_header_ = false;
  bool piece_ended_ = true;
  bool file_ended_ = false;  // nothing follows on from what is held
  bool ended_ = false;
};

}  // namespace micc
