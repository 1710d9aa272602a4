// A login that runs `micc-task serve`, and carries one call after another.
//
// Each side first sends a greeting. A call is then a series of the procedure's name and its request, and is
// answered by a series of replies that ends with a CallEnding. An empty reply is a sign of life.
#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <string_view>

#include "libmicc/cluster/hosts.h"
#include "libmicc/cluster/process.h"
#include "libmicc/io/channel.h"

namespace micc {

class Link {
 public:
  // Every method may throw this, and the link is then of no more use.
  struct Broken {
    std::string cause;
  };

  // `sharing` is as for NodeLogin::command().
  Link(const NodeLogin& login, const std::string& sharing, const ClusterOptions& options);

  void request(std::string_view procedure, std::string_view request);
  std::optional<std::string_view> nextReply();

  // Whether the last call has had all its replies.
  bool isIdle() const { return idle_; }
  bool hasEnded() { return process_->status().has_value(); }

 private:
  template <typename Step>
  auto guarded(Step step);

  double timeout_;
  ScratchFile errors_;
  std::optional<ChildProcess> process_;
  FileHandle socket_;
  std::optional<Channel> channel_;
  std::chrono::steady_clock::time_point heard_;
  bool idle_ = true;
};

// Writes a call, for a link or for a task.
void writeCall(std::string_view procedure, std::string_view request, Channel& channel);
// Reads up to the next reply that is not empty. After the last, throws what the procedure threw, if anything.
// `heard` is called for each sign of life, and with true for the end.
std::optional<std::string_view> readCallReply(Channel& channel, const std::function<void(bool)>& heard);

}  // namespace micc
