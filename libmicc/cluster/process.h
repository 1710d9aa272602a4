// Child processes that do not outlive their parent.
#pragma once

#include <sys/types.h>

#include <optional>
#include <string>
#include <string_view>

#include "libmicc/io/file.h"

namespace micc {

// One word of a shell command, whatever bytes it has.
std::string shellWord(std::string_view text);

// The folder of the running program, where the other tools are too.
std::string toolFolder();

struct PipeEnds {
  PipeEnds();
  FileHandle read;
  FileHandle write;
};

// Appends to `text` what can be read from `fd` within `seconds`. Returns false at the end of the input.
bool readAvailable(int fd, std::string& text, double seconds = 0);

// A bash command in a process group of its own, so that Ctrl-C reaches only the parent. It gets SIGTERM when
// the thread that started it ends, and its whole group does when this object goes.
class ChildProcess {
 public:
  // The second is for a command that ends by itself at the end of its input.
  enum Life { kEndsWithThread, kOutlivesThread };

  // A descriptor of -1 stands for /dev/null.
  ChildProcess(const std::string& command, int input, int output, int errors, Life life = kEndsWithThread);
  ChildProcess(const ChildProcess&) = delete;
  ChildProcess& operator=(const ChildProcess&) = delete;
  ~ChildProcess();

  pid_t group() const { return pid_; }

  // As a shell gives it, 128 plus the signal if it was killed. nullopt if it is still running after
  // `seconds`.
  std::optional<int> status(double seconds = 0);

 private:
  pid_t pid_;
  std::optional<int> status_;
};

}  // namespace micc
