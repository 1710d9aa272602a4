#include "libmicc/cluster/link.h"

#include <fmt/core.h>
#include <sys/socket.h>

#include <array>
#include <utility>

#include "libmicc/cluster/node.h"
#include "libmicc/io/error.h"
#include "libmicc/io/version.h"
#include "libmicc/io/wire.h"
#include "proto/cluster.pb.h"

namespace micc {

template <typename Step>
auto Link::guarded(Step step) {
  constexpr double kSecondsForLastWords = 0.5;
  heard_ = std::chrono::steady_clock::now();
  try {
    return step();
  } catch (const Channel::Closed&) {
    process_->status(kSecondsForLastWords);
    throw Broken{lastWords(errors_.path(), "the connection has closed")};
  }
}

Link::Link(const NodeLogin& login, const std::string& sharing, const ClusterOptions& options)
    : timeout_(options.node_timeout) {
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0)
    throw FileError::fromErrno("a socket", "cannot create");
  socket_ = FileHandle(ends[0]);
  {
    const FileHandle far_end(ends[1]);
    process_.emplace("exec " + login.command("exec " + toolOnNode("micc-task") + " serve", timeout_, sharing),
                     far_end.get(), far_end.get(), createFile(errors_.path()).get(),
                     ChildProcess::kOutlivesThread);
  }
  channel_.emplace(socket_.get(), [this, looked = heard_]() mutable {
    // A long spell between two looks, as after Ctrl-Z, is not the node's silence.
    const auto now = std::chrono::steady_clock::now();
    if (now - std::exchange(looked, now) > std::chrono::seconds(1)) heard_ = now;
    if (std::chrono::duration<double>(now - heard_).count() > timeout_)
      throw Broken{fmt::format("no sign of life for {} seconds", timeout_)};
  });
  guarded([&] {
    channel_->sendBytes(login.host());
    // Only a driver has a node call others.
    channel_->sendBytes(
        packed(thisHost().empty() ? neighbours() : Neighbours{{}, timeout_, options.task_timeout}));
    channel_->flush();
    if (const std::string_view found = channel_->nextBytes(); found != version())
      throw Broken{fmt::format("refused: it has MICC {}, and this is {}", found, version())};
  });
}

void Link::request(std::string_view procedure, std::string_view request) {
  idle_ = false;
  guarded([&] { writeCall(procedure, request, *channel_); });
}

std::optional<std::string_view> Link::nextReply() {
  if (idle_) return std::nullopt;
  return guarded([&] {
    return readCallReply(*channel_, [&](bool ended) {
      heard_ = std::chrono::steady_clock::now();
      idle_ = ended;
    });
  });
}

void writeCall(std::string_view procedure, std::string_view request, Channel& channel) {
  channel.sendBytes(procedure);
  channel.sendBytes(request);
  channel.end(proto::CallEnding());
}

std::optional<std::string_view> readCallReply(Channel& channel, const std::function<void(bool)>& heard) {
  for (std::string_view reply; channel.next(reply); heard(false)) {
    if (!reply.empty()) return reply;
  }
  proto::CallEnding ending;
  channel.ending(ending);
  heard(true);
  if (ending.fault() == proto::CallEnding::NONE) return std::nullopt;
  if (ending.fault() == proto::CallEnding::FILE)
    throw FileError(ending.path(), ending.cause(), ending.system_code());
  if (ending.fault() == proto::CallEnding::UNREACHABLE) throw Unreachable(ending.cause());
  throw std::runtime_error(ending.cause());
}

}  // namespace micc
