#include "libmicc/cluster/node_store.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <filesystem>

#include "libmicc/cluster/run_task.h"
#include "libmicc/cluster/work_folder.h"
#include "libmicc/io/error.h"
#include "libmicc/io/file_system.h"
#include "libmicc/io/parallel.h"

namespace micc {
namespace {

namespace fs = std::filesystem;

constexpr double kSecondsPerDay = 86400;

std::vector<fs::path> entriesOf(const fs::path& folder) {
  std::vector<fs::path> entries;
  std::error_code gone;
  for (fs::directory_iterator entry(folder, gone), end; !gone && entry != end; entry.increment(gone))
    entries.push_back(entry->path());
  return entries;
}

bool touch(const std::string& path) { return utimensat(AT_FDCWD, path.c_str(), nullptr, 0) == 0; }

double secondsUntouched(const fs::path& path) {
  std::error_code gone;
  const auto touched = fs::last_write_time(path, gone);
  return gone ? 0 : std::chrono::duration<double>(fs::file_time_type::clock::now() - touched).count();
}

// Those that a crash of the node left behind. A live session touches its folder all the time.
void removeDeadSessions(const NodeStore& store) {
  constexpr double kDeadSeconds = 3600;
  std::error_code ignored;
  for (const fs::path& session : entriesOf(store.sessions())) {
    if (secondsUntouched(session) > kDeadSeconds) fs::remove_all(session, ignored);
  }
}

void survey(const NodeStore& store, RecordReader& request, PieceWriter& reply) {
  std::string held;
  for (proto::Piece piece; request.next(piece); reply.beat())
    held += store.shares(piece.file()) || touch(store.copyOf(piece.file())) ? '1' : '0';
  reply.data(held);
}

void receive(const NodeStore& store, RecordReader& request, PieceWriter& reply) {
  proto::TaskFile file;
  std::optional<Output> copy;
  for (proto::Piece piece; request.next(piece); reply.beat()) {
    if (piece.has_file()) {
      file = piece.file();
      copy.emplace(store.copyOf(file));
    } else if (copy && piece.has_data()) {
      copy->write(piece.data());
    } else if (copy && piece.result().status() == 0) {
      copy->commit();
      if (file.executable()) fs::permissions(copy->name(), fs::perms::owner_exec, fs::perm_options::add);
    }
  }
}

void prune(const NodeStore& store, double unused_days, PieceWriter& reply) {
  for (const fs::path& copy : entriesOf(store.files())) {
    if (secondsUntouched(copy) >= unused_days * kSecondsPerDay) fs::remove(copy);
    reply.beat();
  }
}

std::string statusLine(const NodeStore& store, const std::string& gpus) {
  double load = 0;
  getloadavg(&load, 1);
  uint64_t staged = 0;
  for (const fs::path& copy : entriesOf(store.files())) {
    std::error_code gone;
    if (const uint64_t size = fs::file_size(copy, gone); !gone) staged += size;
  }
  int tasks = 0;
  for (const fs::path& session : entriesOf(store.sessions())) {
    for (const fs::path& task : entriesOf(session / "tasks")) tasks += isTaskRunning(task);
  }
  return fmt::format("{}\t{:.2f}\t{}\t{}\t{}", gpus, load, fs::space(store.root).available, staged, tasks);
}

TaskEnding carryOut(const NodeStore& store, DescribeGpus describe_gpus, PieceWriter& reply) {
  RecordReader reader("-", proto::KIND_CLUSTER);
  const auto request = reader.settings<proto::Request>();
  if (request.verb() == proto::Request::RUN) return runTask(store, request, reply);
  if (request.verb() == proto::Request::SURVEY) survey(store, reader, reply);
  if (request.verb() == proto::Request::RECEIVE) receive(store, reader, reply);
  if (request.verb() == proto::Request::PRUNE) prune(store, request.unused_days(), reply);
  if (request.verb() == proto::Request::STATUS) reply.data(statusLine(store, describe_gpus()));
  return {};
}

}  // namespace

bool NodeStore::shares(const proto::TaskFile& file) const {
  if (in_place) return !file.path().empty();
  struct stat status {};
  return stat(file.path().c_str(), &status) == 0 && status.st_size == file.size() &&
         nanosecondsOf(status.st_mtim) == file.modified_ns() && access(file.path().c_str(), R_OK) == 0;
}

std::string defaultStoreRoot() {
  const char* chosen = std::getenv("MICC_STORE");
  return chosen && *chosen ? chosen : cacheFolder() + "/store";
}

std::string lastingStoreRoot() {
  if (const char* chosen = std::getenv("MICC_STORE"); chosen && *chosen) return chosen;
  const char* home = std::getenv("HOME");
  return std::string(home ? home : "") + "/.local/share/micc/store";
}

void holdSession(const NodeStore& store) {
  catchEndingSignals();
  removeDeadSessions(store);
  fs::create_directories(store.files());
  fs::permissions(store.files(), fs::perms::owner_all);
  fs::create_directories(store.session() + "/tasks");
  fs::permissions(store.session(), fs::perms::owner_all);
  std::string text = fmt::format("{}\n", threadCount());
  // Touching the folder stops the signs of life if the disk hangs.
  auto beaten = std::chrono::steady_clock::now();
  while (write(STDOUT_FILENO, text.data(), text.size()) >= 0 &&
         readAvailable(STDIN_FILENO, text, kBeatSeconds) && touch(store.session()) && !wasToldToEnd()) {
    text.assign(isBeatDue(beaten) ? 1 : 0, '.');
  }
  // A task may still be writing there, but not after the folder has lost its name.
  const std::string ended = store.session() + ".ended";
  std::error_code ignored;
  fs::rename(store.session(), ended, ignored);
  fs::remove_all(ended, ignored);
}

void serveRequest(const NodeStore& store, DescribeGpus describe_gpus) {
  Output output("-");
  PieceWriter reply(output);
  try {
    reply.result(carryOut(store, describe_gpus, reply));
  } catch (const std::exception& error) {
    if (wasToldToEnd() || !fs::exists(store.session())) throw;
    reply.result({EXIT_FAILURE, error.what()});
  }
  reply.finish();
  output.commit();
}

}  // namespace micc
