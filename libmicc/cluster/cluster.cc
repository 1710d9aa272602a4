#include "libmicc/cluster/cluster.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <csignal>
#include <filesystem>
#include <list>
#include <thread>
#include <utility>

#include "libmicc/cluster/hosts.h"
#include "libmicc/cluster/reply.h"
#include "libmicc/io/error.h"
#include "libmicc/io/parallel.h"

namespace micc {
namespace {

// Waiting costs a hundredth of the time waited so far, and little of the processor.
void pauseSince(double start, double now) {
  constexpr double kShortest = 0.001;
  constexpr double kLongest = 0.05;
  std::this_thread::sleep_for(
      std::chrono::duration<double>(std::clamp((now - start) / 100, kShortest, kLongest)));
}

// One request to one node.
class Exchange {
 public:
  Exchange(Cluster& cluster, size_t node, const std::function<void(size_t, Output&)>& write)
      : cluster_(cluster), node_(node), reply_{cluster.work().newPath(), cluster.now()} {
    PipeEnds pipe;
    process_.emplace(cluster.node(node).serveCommand(cluster.node(node).cores()), pipe.read.get(),
                     createFile(reply_.path).get(), createFile(errors()).get());
    writer_ = std::thread([&write, node, end = std::move(pipe.write)] {
      sigset_t broken_pipe;
      sigemptyset(&broken_pipe);
      sigaddset(&broken_pipe, SIGPIPE);
      pthread_sigmask(SIG_BLOCK, &broken_pipe, nullptr);
      try {
        Output output(fmt::format("/proc/self/fd/{}", end.get()));
        write(node, output);
        output.commit();
      } catch (const std::exception&) {
        return;  // the request is cut short, and the reply or its absence will say why
      }
    });
  }
  Exchange(const Exchange&) = delete;
  Exchange& operator=(const Exchange&) = delete;
  ~Exchange() {
    process_.reset();
    writer_.join();
  }

  // Returns true once it is over, one way or the other.
  bool settle(std::map<size_t, std::string>& replies) {
    ClusterNode& node = cluster_.node(node_);
    if (!process_ || !process_->status()) {
      if (reply_.secondsStill(cluster_.now()) > cluster_.options().task_timeout) node.lose("it hangs");
      return node.isLost();
    }
    const std::optional<TaskEnding> ending = checkReply(reply_.path);
    if (!ending) {
      node.lose(lastWords(errors(), "its reply was cut short"));
    } else if (!ending->isSuccess()) {
      node.lose(fmt::format("exit status {}: {}", ending->status, ending->messages));
    } else {
      node.totals.returned_bytes += std::filesystem::file_size(reply_.path);
      replies.emplace(node_, reply_.path);
    }
    return true;
  }

 private:
  std::string errors() const { return reply_.path + ".errors"; }

  Cluster& cluster_;
  size_t node_;
  GrowingFile reply_;
  std::optional<ChildProcess> process_;
  std::thread writer_;
};

Cluster* shared_cluster = nullptr;

}  // namespace

double GrowingFile::secondsStill(double now) {
  std::error_code absent;
  if (const uintmax_t found = std::filesystem::file_size(path, absent); std::exchange(size, found) != found)
    grown = now;
  return now - grown;
}

Cluster::Cluster(const ClusterOptions& options) : options_(options) {
  if (options.hasNodes()) useNodes(options);
  for (NodeLogin& login :
       options.hasNodes() ? readNodeList(options.nodes) : std::vector{NodeLogin{.cores = threadCount()}}) {
    // With one machine there is nowhere else to go, however long it takes.
    nodes_.emplace_back(std::move(login), work_, options.hasNodes() ? options.node_timeout : INFINITY,
                        options.task_timeout);
  }
  while (
      !std::ranges::all_of(nodes_, [](const ClusterNode& node) { return node.isLive() || node.isLost(); })) {
    pauseSince(0, now_);
    watch();
  }
}

Cluster::~Cluster() {
  for (ClusterNode& node : nodes_) node.logOut();
}

NodeSet Cluster::live() const {
  NodeSet set;
  for (size_t number = 0; number < size(); ++number) set[number] = nodes_[number].isLive();
  return set;
}

NodeSet Cluster::nodesOf(const std::vector<std::string>& hosts) const {
  NodeSet set;
  for (size_t number = 0; number < size(); ++number)
    set[number] = std::ranges::count(hosts, nodes_[number].host()) > 0;
  return set;
}

void Cluster::watch() {
  constexpr double kLongestStep = 0.5;
  const auto time = std::chrono::steady_clock::now();
  now_ += std::min(kLongestStep, std::chrono::duration<double>(time - std::exchange(watched_, time)).count());
  for (ClusterNode& node : nodes_) node.watch(now_);
}

void Cluster::reportLosses() {
  for (size_t number = 0; number < size(); ++number) {
    if (!nodes_[number].isLost() || reported_[number]) continue;
    reported_.set(number);
    report(fmt::format("{}: {}{}", nodes_[number].name(), nodes_[number].fault(),
                       live().any() ? "; going on without it" : ""));
  }
}

std::map<size_t, std::string> Cluster::ask(NodeSet nodes, const std::function<void(size_t, Output&)>& write) {
  nodes &= live();
  std::list<Exchange> exchanges;
  for (size_t number = 0; number < size(); ++number) {
    if (nodes[number]) exchanges.emplace_back(*this, number, write);
  }
  std::map<size_t, std::string> replies;
  for (const double start = now_; !exchanges.empty();) {
    pauseSince(start, now_);
    watch();
    exchanges.remove_if([&](Exchange& exchange) { return exchange.settle(replies); });
  }
  return replies;
}

void Cluster::summarise() const {
  constexpr double kBytesPerMegabyte = 1e6;
  if (!options_.summary && !(options_.hasNodes() && isatty(STDERR_FILENO))) return;
  for (const ClusterNode& node : nodes_) {
    report(fmt::format("{}: {} tasks in {:.1f} s, {:.1f} MB staged, {:.1f} MB returned{}", node.name(),
                       node.totals.tasks, node.totals.task_seconds,
                       node.totals.staged_bytes / kBytesPerMegabyte,
                       node.totals.returned_bytes / kBytesPerMegabyte, node.isLost() ? ", lost" : ""));
  }
}

Cluster& sharedCluster() {
  const ClusterOptions options = nodeOptions();
  if (!options.hasNodes()) requireHosts();
  static Cluster cluster(options);
  return *(shared_cluster = &cluster);
}

void summariseSharedCluster() {
  if (shared_cluster) shared_cluster->summarise();
}

}  // namespace micc
