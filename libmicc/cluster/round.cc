#include "libmicc/cluster/round.h"

#include <fmt/ranges.h>
#include <unistd.h>

#include <csignal>
#include <filesystem>
#include <fstream>
#include <sstream>

#include "libmicc/cluster/staging.h"

// GNU Parallel sees only generated names: nodes are n0, n1 and so on, each its own host group, and tasks are
// numbers. Its ssh command runs what it is given on this machine, with the node's name in a variable. A
// task's command is that node's script, which logs in with the request on stdin and keeps the reply in a
// file. So nothing that a user named is ever parsed, and a node needs no Perl.

namespace micc {
namespace {

namespace fs = std::filesystem;

// Seconds between looks at the running tasks.
constexpr double kLookSeconds = 0.2;
// Parallel starts the next task at once only while some job is running, and may otherwise sleep for a second.
// So the first job only waits for the end of the round, on a host of its own.
constexpr size_t kWaitingJobs = 1;

class Round {
 public:
  Round(Cluster& cluster, const std::function<void(const Attempt&)>& take)
      : cluster_(cluster), take_(take), folder_(cluster.work().newPath()) {
    fs::create_directories(path("running"));
  }
  Round(const Round&) = delete;
  Round& operator=(const Round&) = delete;
  ~Round() {
    std::error_code ignored;
    fs::remove_all(folder_, ignored);
  }

  void writeLogins(const ClusterJob& job) const {
    writeText("ssh", "export MICC_ROUND_NODE=$1; shift; [ \"$1\" != -- ] || shift; eval \"$*\"\n");
    writeText("waiting", fmt::format("read -r _ </proc/{}/fd/{}\n", getpid(), lifeline_.read.get()));
    std::string logins = fmt::format("@waiting/1/sh {}/ssh waiting\n", folder_);
    for (size_t number = 0; number < cluster_.size(); ++number) {
      const ClusterNode& node = cluster_.node(number);
      const int slots = slotsOf(node, job);
      if (slots == 0) continue;
      logins += fmt::format("@n{0}/{1}/sh {2}/ssh n{0}\n", number, slots, folder_);
      writeText(
          fmt::format("n{}", number),
          fmt::format("[ ! -e {0}/n{1}.lost ] || exit 1\n"
                      "task=$((PARALLEL_SEQ - {3}))\n"
                      "echo {1} $$ >{0}/running/$task\n"
                      "exec <{0}/$task.request >{0}/$task.reply 2>{0}/$task.errors\n"
                      "{2}\n",
                      folder_, number, node.serveCommand((node.cores() - 1) / slots + 1), kWaitingJobs));
    }
    writeText("logins", logins);
  }

  void writeTasks(std::span<const InputSplit> splits,
                  const std::function<proto::Request(size_t)>& request) const {
    std::string tasks = "0@waiting\n";
    for (size_t task = 1; task <= splits.size(); ++task) {
      writeWorkFile(taskPath(task, "request"),
                    [&](Output& output) { PieceWriter(output, request(task - 1)).finish(); });
      std::vector<std::string> groups;
      for (size_t node = 0; node < cluster_.size(); ++node) {
        if (splits[task - 1].holders[node]) groups.push_back(fmt::format("n{}", node));
      }
      tasks += fmt::format("{}@{}\n", task, fmt::join(groups, "+"));
    }
    writeText("tasks", tasks);
  }

  void run(size_t tasks) {
    PipeEnds log;
    ChildProcess parallel(
        fmt::format(
            "unset PARALLEL_SEQ; PARALLEL_SHELL=/bin/sh exec parallel --plain --will-cite --tmpdir {0} "
            "--sshloginfile {0}/logins --hostgroups --jobs 100% --joblog - --arg-file {0}/tasks 'exec sh "
            "{0}/$MICC_ROUND_NODE'",
            folder_),
        -1, log.write.get(), createFile(path("errors")).get());
    log.write = FileHandle();
    // Parallel takes a while to exit, which there is no need to wait for.
    for (std::string lines; tasks > 0;) {
      if (!readAvailable(log.read.get(), lines, kLookSeconds))
        throw std::runtime_error("GNU Parallel failed: " + lastWords(path("errors"), "it was killed"));
      cluster_.watch();
      for (size_t end = 0; (end = lines.find('\n')) != std::string::npos; lines.erase(0, end + 1))
        tasks -= readLogLine(lines.substr(0, end));
      if (cluster_.now() - looked_ >= kLookSeconds) lookAtRunningTasks();
      fenceOffLostNodes();
    }
    lifeline_.write = FileHandle();
  }

 private:
  struct RunningTask {
    size_t node = 0;
    pid_t login = 0;
  };

  std::string path(const std::string& name) const { return folder_ + "/" + name; }
  std::string taskPath(size_t task, const char* suffix) const {
    return path(fmt::format("{}.{}", task, suffix));
  }
  std::string runningPath(size_t task) const { return path(fmt::format("running/{}", task)); }

  void writeText(const std::string& name, const std::string& text) const {
    writeWorkFile(path(name), [&](Output& output) { output.write(text); });
  }

  std::optional<RunningTask> running(size_t task) const {
    RunningTask found;
    if (std::ifstream(runningPath(task)) >> found.node >> found.login) return found;
    return std::nullopt;
  }

  // Returns false for the heading.
  bool readLogLine(const std::string& line) {
    size_t task = 0;
    std::string login;
    double start = 0;
    double seconds = 0;
    std::istringstream fields(line);
    if (!(fields >> task >> std::ws && std::getline(fields, login, '\t') >> start >> seconds) ||
        task <= kWaitingJobs)
      return false;
    task -= kWaitingJobs;
    const std::optional<RunningTask> started = running(task);
    fs::remove(runningPath(task));
    replies_.erase(task);
    if (started) {
      finish(task, started->node, seconds);
    } else {
      // Unless the node is lost already, its script could not even start.
      cluster_.node(std::stoul(login.substr(login.rfind('n') + 1)))
          .lose(lastWords(path("errors"), "cannot log in"));
    }
    return true;
  }

  void finish(size_t task, size_t node_number, double seconds) {
    ClusterNode& node = cluster_.node(node_number);
    const std::string reply = taskPath(task, "reply");
    const std::optional<TaskEnding> ending = checkReply(reply);
    if (!ending) return node.lose(lastWords(taskPath(task, "errors"), "a task's reply was cut short"));
    node.totals.tasks += ending->isSuccess();
    node.totals.task_seconds += seconds;
    node.totals.returned_bytes += fs::file_size(reply);
    take_({task - 1, node_number, reply, *ending});
    fs::remove(reply);
  }

  void lookAtRunningTasks() {
    looked_ = cluster_.now();
    for (const fs::directory_entry& entry : fs::directory_iterator(path("running"))) {
      const size_t task = std::stoul(entry.path().filename());
      const std::optional<RunningTask> started = running(task);
      if (!started) continue;
      GrowingFile& reply =
          replies_.try_emplace(task, GrowingFile{taskPath(task, "reply"), looked_}).first->second;
      const double timeout = cluster_.options().task_timeout;
      if (cluster_.node(started->node).isLost()) {
        kill(started->login, SIGTERM);
        kill(started->login, SIGCONT);
      } else if (reply.secondsStill(looked_) > timeout) {
        take_({task - 1,
               started->node,
               "",
               {EXIT_FAILURE, fmt::format("hung: no progress for {} seconds", timeout)}});
      }
    }
  }

  // A lost node's script fails at once, so the tasks that it still takes are soon free for the next round.
  void fenceOffLostNodes() {
    for (size_t node = 0; node < cluster_.size(); ++node) {
      if (!cluster_.node(node).isLost() || fenced_[node]) continue;
      fenced_.set(node);
      writeText(fmt::format("n{}.lost", node), "");
      cluster_.reportLosses();
    }
  }

  Cluster& cluster_;
  const std::function<void(const Attempt&)>& take_;
  std::string folder_;
  PipeEnds lifeline_;
  std::map<size_t, GrowingFile> replies_;
  NodeSet fenced_;
  double looked_ = 0;
};

}  // namespace

void runRound(Cluster& cluster, const ClusterJob& job, std::span<const InputSplit> splits,
              const std::function<proto::Request(size_t)>& request,
              const std::function<void(const Attempt&)>& take) {
  if (splits.empty()) return;
  Round round(cluster, take);
  round.writeLogins(job);
  round.writeTasks(splits, request);
  round.run(splits.size());
}

}  // namespace micc
