#include "libmicc/cluster/job.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>

#include "libmicc/cluster/round.h"
#include "libmicc/cluster/staging.h"
#include "libmicc/io/error.h"
#include "libmicc/io/hash.h"
#include "libmicc/io/progress.h"

// Every failure or refusal costs the job a node, which is not used again. So there are at most as many rounds
// as nodes.

namespace micc {
namespace {

constexpr double kBytesPerProgressUnit = 1e6;

class JobRun {
 public:
  JobRun(Cluster& cluster, const ClusterJob& job, const std::function<void(const TaskOutput&)>& take)
      : cluster_(cluster), job_(job), take_(take), stager_(cluster, job), done_(job.done) {
    done_.resize(job.inputs.size());
    suspect_.resize(job.inputs.size());
  }

  std::vector<size_t> run() {
    std::optional<Progress> progress;
    while (!isComplete()) {
      requireLiveNode(cluster_);
      std::vector<InputSplit> splits = stager_.stage(done_);
      for (const size_t input : stager_.takeOrphans()) {
        left_.push_back(input);
        done_[input] = true;
      }
      // A fault of the task itself should show before much more is done.
      std::stable_partition(splits.begin(), splits.end(),
                            [&](const InputSplit& split) { return isSuspect(split); });
      double bytes = 0;
      for (const InputSplit& split : splits) bytes += split.bytes;
      progress.emplace("MB", bytes / kBytesPerProgressUnit);
      const std::string round = randomName();
      const auto keyOf = [&](size_t split) {
        return job_.combine.empty() ? "" : fmt::format("{}-{}", round, split);
      };
      runRound(
          cluster_, job_, splits,
          [&](size_t split) {
            proto::Request request = stager_.requestFor(splits[split]);
            request.set_keep_as(keyOf(split));
            return request;
          },
          [&](const Attempt& attempt) {
            const InputSplit& split = splits[attempt.split];
            if (attempt.ending.status == TaskEnding::kDeclined && !job_.needs.empty())
              return decline(attempt);
            if (!attempt.ending.isSuccess()) return blame(split, attempt);
            accept(split, attempt, keyOf(attempt.split));
            progress->advance(split.bytes / kBytesPerProgressUnit);
          });
      combine();
    }
    cluster_.reportLosses();
    if (!left_.empty() && !refusal_.empty()) report(refusal_ + "; this machine does that work");
    return left_;
  }

 private:
  struct KeptOutput {
    InputSplit split;
    std::string key;
  };

  bool isComplete() const { return std::ranges::find(done_, false) == done_.end(); }
  bool isSuspect(const InputSplit& split) const {
    return std::find(suspect_.begin() + split.begin, suspect_.begin() + split.end, true) !=
           suspect_.begin() + split.end;
  }
  static void mark(std::vector<bool>& flags, const InputSplit& split) {
    std::fill(flags.begin() + split.begin, flags.begin() + split.end, true);
  }

  void accept(const InputSplit& split, const Attempt& attempt, const std::string& key) {
    if (!attempt.ending.messages.empty()) {
      std::fputs(isatty(STDERR_FILENO) ? "\r\033[K" : "", stderr);
      std::fwrite(attempt.ending.messages.data(), 1, attempt.ending.messages.size(), stderr);
    }
    if (!key.empty()) return kept_[attempt.node].push_back({split, key});
    take_({split.begin, split.end, attempt.reply, attempt.ending.isPartial()});
    mark(done_, split);
  }

  void decline(const Attempt& attempt) {
    std::string cause = attempt.ending.messages;
    cause.erase(cause.find_last_not_of('\n') + 1);
    refusal_ = fmt::format("{} cannot reach another node ({})", cluster_.node(attempt.node).name(), cause);
    stager_.passOver(attempt.node);
  }

  // The fault may be the node's, as with a full disk, until a second node has met it too.
  void blame(const InputSplit& split, const Attempt& attempt) {
    ClusterNode& node = cluster_.node(attempt.node);
    const size_t others = split.end - split.begin - 1;
    std::string messages = attempt.ending.messages;
    messages.erase(messages.find_last_not_of('\n') + 1);
    const std::string fault =
        fmt::format("the task for {}{} failed{}{}{}", job_.inputs[split.begin],
                    others > 0 ? fmt::format(" and {} more", others) : "",
                    attempt.reply.empty() ? "" : fmt::format(" with exit status {}", attempt.ending.status),
                    messages.empty() ? "" : ": ", messages);
    if (node.isLost()) return;
    if (isSuspect(split) || cluster_.live().count() == 1) throw TaskError(node.name() + ": " + fault);
    mark(suspect_, split);
    node.lose(fault);
  }

  // What a node fails to hand over is not done.
  void combine() {
    NodeSet nodes;
    for (const auto& [node, outputs] : kept_) nodes.set(node);
    const auto replies = cluster_.ask(nodes, [&](size_t node, Output& output) {
      proto::Request request = requestTo(proto::Request::RUN);
      request.set_command(kept_.at(node).size() == 1 ? "cat \"$1\" && rm \"$1\""
                                                     : job_.combine + " && rm \"$@\"");
      request.set_folder("/");
      for (const KeptOutput& kept : kept_.at(node)) {
        proto::TaskFile& file = *request.add_inputs();
        file.set_key(kept.key);
        file.set_passing(true);
      }
      PieceWriter(output, request).finish();
    });
    for (const auto& [node, reply] : replies) {
      take_({0, 0, reply});
      std::filesystem::remove(reply);
      for (const KeptOutput& kept : kept_[node]) mark(done_, kept.split);
    }
    kept_.clear();
  }

  Cluster& cluster_;
  const ClusterJob& job_;
  const std::function<void(const TaskOutput&)>& take_;
  Stager stager_;
  std::vector<bool> done_;
  std::vector<bool> suspect_;  // a task with this input has failed
  std::map<size_t, std::vector<KeptOutput>> kept_;
  std::vector<size_t> left_;
  std::string refusal_;
};

}  // namespace

void requireLiveNode(Cluster& cluster) {
  cluster.reportLosses();
  if (cluster.live().none()) throw std::runtime_error("no node is left to work on");
}

std::vector<size_t> runJob(Cluster& cluster, const ClusterJob& job,
                           const std::function<void(const TaskOutput&)>& take) {
  return JobRun(cluster, job, take).run();
}

uint64_t jobIdentity(const ClusterJob& job) {
  uint64_t identity = hashBytes(job.command, job.inputs.size());
  for (const auto* names : {&job.inputs, &job.static_files}) {
    for (const std::string& name : *names) identity = hashBytes(describeFile(name).key() + name, identity);
  }
  return identity;
}

bool canBeInput(const std::string& path) {
  std::error_code unknown;
  return !isHeldFile(path) && std::filesystem::is_regular_file(path, unknown) &&
         access(path.c_str(), R_OK) == 0;
}

std::string unpackReply(Cluster& cluster, const std::string& reply) {
  std::string path = cluster.work().newPath();
  writeWorkFile(path, [&](Output& output) { readReply(reply, &output); });
  return path;
}

}  // namespace micc
