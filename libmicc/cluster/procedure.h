// All that one machine asks of another's micc-task is a call of a procedure: a function from a plain value
// (io/wire.h) to a series of them. A short call goes over a login that is kept open. Long work is cut into
// tasks (task_kind.h), each of which is a call that GNU Parallel delivers.
#pragma once

#include <functional>
#include <future>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "libmicc/cluster/hosts.h"
#include "libmicc/io/error.h"
#include "libmicc/io/wire.h"

namespace micc {

template <typename Reply>
using Replies = std::function<void(const Reply&)>;

// Who may call it. Nodes have a key for each other that runs nothing but `micc-task peer`.
enum class Callers { kDriver, kAnyNode };

struct ServedProcedure {
  std::string_view name;
  Callers callers;
  std::function<void(std::string_view request, const Replies<std::string>&)> run;
};
using Procedures = std::vector<ServedProcedure>;

// The request or the reply of a procedure that needs none.
struct Nothing {};

// For a FileError within a request or a reply.
struct FileFault {
  std::string path;
  std::string cause;
  int system_code = 0;

  static FileFault of(const FileError& error) { return {error.path(), error.cause(), error.systemCode()}; }
  FileError error() const { return {path, cause, system_code}; }
};

template <typename Request, typename Reply>
struct Procedure {
  std::string_view name;
  Callers callers;
  void (*run)(const Request&, const Replies<Reply>&);

  ServedProcedure served() const {
    return {name, callers, [serve = run](std::string_view request, const Replies<std::string>& send) {
              serve(unpacked<Request>(request), [&](const Reply& reply) { send(packed(reply)); });
            }};
  }

  // These throw Unreachable, or what the procedure has thrown.
  void call(const std::string& host, const Request& request, const Replies<Reply>& take) const {
    Call pending(host, name, packed(request));
    while (const std::optional<std::string_view> reply = pending.next()) take(unpacked<Reply>(*reply));
  }
  // For a procedure with one reply, or none.
  Reply call(const std::string& host, const Request& request) const {
    Reply only{};
    Call pending(host, name, packed(request));
    while (const std::optional<std::string_view> reply = pending.next()) only = unpacked<Reply>(*reply);
    return only;
  }
};

// Calls work(item) for all the items at once, which suits work that waits for nodes. Throws the first fault,
// once all have ended.
template <typename Items, typename Work>
void forAllAtOnce(Items& items, Work work) {
  if (std::size(items) == 1) return work(*std::begin(items));
  std::vector<std::future<void>> running;
  running.reserve(std::size(items));
  for (auto& item : items) running.push_back(std::async(std::launch::async, [&work, &item] { work(item); }));
  for (std::future<void>& one : running) one.get();
}

}  // namespace micc
