// A node's reply to a request: some output and then a result, in a record stream.
#pragma once

#include <optional>
#include <string>

#include "libmicc/io/file.h"

namespace micc {

struct TaskEnding {
  int status = 0;
  std::string messages;

  // Status 3 is a tool's way to say that it did what it could, and that some inputs were unreadable.
  bool isPartial() const { return status == 3; }
  // As sysexits.h has it for a temporary failure: another node may be able to do the task.
  static constexpr int kDeclined = 75;
  bool isSuccess() const { return status == 0 || isPartial(); }
};

// Checks the reply in a file, and copies its output if `output` is given. FileError if it is not whole.
TaskEnding readReply(const std::string& path, Output* output = nullptr);

// nullopt if the reply is not whole.
std::optional<TaskEnding> checkReply(const std::string& path);

// The output of a reply that is whole and short.
std::string replyText(const std::string& path);

}  // namespace micc
