#include "libmicc/cluster/run_task.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <filesystem>
#include <fstream>
#include <utility>

#include "libmicc/cluster/node_list.h"
#include "libmicc/cluster/staged_name.h"
#include "libmicc/cluster/work_folder.h"
#include "libmicc/io/error.h"

namespace micc {
namespace {

namespace fs = std::filesystem;

// Of a task's stderr this much comes back, from the end.
constexpr size_t kMostMessageBytes = size_t{1} << 20;

volatile std::sig_atomic_t told_to_end = 0;

// A number that changes whenever a process of the group has used the processor or has read from a file.
uint64_t activityOf(pid_t group) {
  uint64_t activity = 0;
  for (const fs::directory_entry& process : fs::directory_iterator("/proc")) {
    const int pid = std::atoi(process.path().filename().c_str());
    if (pid <= 0 || getpgid(pid) != group) continue;
    timespec used{};
    clockid_t clock = 0;
    if (clock_getcpuclockid(pid, &clock) == 0) clock_gettime(clock, &used);
    std::string label;
    uint64_t bytes_read = 0;
    std::ifstream(process.path() / "io") >> label >> bytes_read;
    activity += pid + used.tv_sec + used.tv_nsec + bytes_read;
  }
  return activity;
}

// A task's own folder. Where files are not shared, it holds the driver's tree of folders, with links to the
// copies.
class TaskFolder {
 public:
  TaskFolder(const NodeStore& store, const proto::Request& request)
      : store_(store), path_(store.session() + "/tasks/" + randomName()), working_folder_(request.folder()) {
    fs::create_directory(path_);
    lock_ = FileHandle(open(path_.c_str(), O_RDONLY | O_CLOEXEC));
    flock(lock_.get(), LOCK_EX);
    const auto isAsNamed = [&](const proto::TaskFile& file) {
      return file.name().empty() || store.shares(file);
    };
    mirrored_ = !store.in_place && !(access(working_folder_.c_str(), X_OK) == 0 &&
                                     std::ranges::all_of(request.inputs(), isAsNamed) &&
                                     std::ranges::all_of(request.static_files(), isAsNamed));
    if (mirrored_) fs::create_directories(working_folder_ = root() + working_folder_);
  }
  TaskFolder(const TaskFolder&) = delete;
  TaskFolder& operator=(const TaskFolder&) = delete;
  ~TaskFolder() {
    std::error_code ignored;
    fs::remove_all(path_, ignored);
  }

  std::string path(const std::string& name) const { return path_ + "/" + name; }
  std::string root() const { return path("root"); }
  const std::string& workingFolder() const { return working_folder_; }

  // The name by which the command can open `file`: its own if that is relative, or else below root().
  std::string nameFor(const proto::TaskFile& file) const {
    const bool shared = store_.shares(file);
    std::string place = shared ? file.path() : store_.copyOf(file);
    if (file.name().empty()) return place;
    const bool absolute = file.name().starts_with('/');
    if (!mirrored_ || (shared && absolute)) return file.name();

    std::string name = absolute ? root() + file.name() : file.name();
    if (leavesRoot(fs::path(working_folder_) / name)) name = path(file.key()) / fs::path(name).filename();
    const fs::path link = fs::path(working_folder_) / name;
    fs::create_directories(link.parent_path());
    if (!fs::is_symlink(link)) fs::create_symlink(place, link);
    if (fs::read_symlink(link) != place) throw FileError(file.name(), "has the same name as another input");
    return name;
  }

 private:
  // As with more ".." than there are folders.
  bool leavesRoot(const fs::path& link) const {
    int depth = 0;
    for (const fs::path& step : fs::path(link.string().substr(root().size())).relative_path()) {
      depth += step == ".." ? -1 : step != ".";
      if (depth < 0) return true;
    }
    return false;
  }

  const NodeStore& store_;
  std::string path_;
  std::string working_folder_;
  FileHandle lock_;
  bool mirrored_;
};

// A file, because the names together may be longer than one argument can be.
std::string writeScript(const NodeStore& store, const proto::Request& request, const TaskFolder& folder) {
  std::string script =
      fmt::format("export PATH={}:\"$PATH\" {}={} {}={}\n", shellWord(toolFolder()), kStagedRootVariable,
                  shellWord(folder.root()), kSessionVariable, shellWord(store.session()));
  if (!store.in_place) script += fmt::format("cd {} || exit\n", shellWord(folder.workingFolder()));
  int number = 0;
  for (const proto::TaskFile& file : request.static_files())
    script += fmt::format("export MICC_STATIC_{}={}\n", ++number, shellWord(folder.nameFor(file)));
  script += "set --";
  for (const proto::TaskFile& file : request.inputs()) {
    const std::string name = folder.nameFor(file);
    script += " " + shellWord(name.starts_with('-') ? "./" + name : name);
  }
  writeWorkFile(folder.path("script"), [&](Output& output) { output.write(script + "\n"); });
  return fmt::format(". {}; {}", shellWord(folder.path("script")), request.command());
}

std::string messagesOf(const TaskFolder& folder) {
  const MappedFile file(folder.path("messages"));
  const std::string_view all = file.bytes();
  std::string_view rest = all.substr(all.size() - std::min(all.size(), kMostMessageBytes));
  const std::string root = folder.root();
  std::string messages;
  for (size_t at = 0; (at = rest.find(root)) != std::string_view::npos; rest.remove_prefix(at + root.size()))
    messages += rest.substr(0, at);
  return messages.append(rest);
}

}  // namespace

TaskEnding runTask(const NodeStore& store, const proto::Request& request, PieceWriter& reply) {
  catchEndingSignals();
  const TaskFolder folder(store, request);
  const bool keep = !request.keep_as().empty();
  const FileHandle kept = keep ? createFile(store.session() + "/" + request.keep_as()) : FileHandle();
  // The command inherits the pipe even if it does not write there, since its closing is the promptest sign
  // of the end.
  PipeEnds pipe;
  if (keep) fcntl(pipe.write.get(), F_SETFD, 0);
  writeWorkFile(folder.path("input"), [&](Output& output) { output.write(request.standard_input()); });
  ChildProcess command(writeScript(store, request, folder), Input(folder.path("input")).fd(),
                       keep ? kept.get() : pipe.write.get(), createFile(folder.path("messages")).get());
  pipe.write = FileHandle();

  uint64_t activity = 0;
  for (bool open = true; open || !command.status(kBeatSeconds);) {
    std::string output;
    open = open && readAvailable(pipe.read.get(), output, kBeatSeconds);
    if (wasToldToEnd() || access(store.session().c_str(), F_OK) != 0)
      throw std::runtime_error("the driver has gone");
    if (!output.empty()) {
      reply.data(output);
      reply.beat();
    } else if (!command.status()) {
      if (const uint64_t now = activityOf(command.group()); std::exchange(activity, now) != now) reply.beat();
    }
  }
  return {command.status().value_or(EXIT_FAILURE), messagesOf(folder)};
}

bool isTaskRunning(const std::string& folder) {
  const FileHandle lock(open(folder.c_str(), O_RDONLY | O_CLOEXEC));
  return lock.get() >= 0 && flock(lock.get(), LOCK_SH | LOCK_NB) != 0;
}

void catchEndingSignals() {
  for (const int signal : {SIGTERM, SIGHUP, SIGINT, SIGPIPE})
    std::signal(signal, [](int) { told_to_end = 1; });
}

bool wasToldToEnd() { return told_to_end != 0; }

}  // namespace micc
