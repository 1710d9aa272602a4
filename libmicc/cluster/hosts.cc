#include "libmicc/cluster/hosts.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <map>
#include <mutex>

#include "libmicc/cluster/link.h"
#include "libmicc/cluster/work_folder.h"
#include "libmicc/io/error.h"

namespace micc {
namespace {

std::string environmentValue(const char* name) {
  const char* value = std::getenv(name);
  return value ? value : "";
}

// A file that the playbook writes, or nothing if it is not there.
std::string provisionedFile(const char* name) {
  const std::string path = environmentValue("HOME") + "/.config/micc/" + name;
  return access(path.c_str(), R_OK) == 0 ? path : "";
}

class Hosts {
 public:
  struct Host {
    NodeLogin login;
    std::string sharing = {};  // OpenSSH's options
    std::string fault = {};
    std::vector<std::unique_ptr<Link>> idle = {};
  };

  std::mutex mutex;  // guards the rest
  ClusterOptions options;

  std::vector<Host>& all() {
    if (!hosts_) assign(listPath().empty() ? std::vector<NodeLogin>() : readNodeList(listPath()));
    return *hosts_;
  }

  Host* find(const std::string& name) {
    const auto found = std::ranges::find(all(), name, [](const Host& host) { return host.login.host(); });
    return found == all().end() ? nullptr : &*found;
  }

  void assign(const std::vector<NodeLogin>& logins) {
    hosts_.emplace();
    for (const NodeLogin& login : logins) {
      if (!login.isLocal() && !find(login.host())) hosts_->push_back({login});
    }
  }

  std::string listPath() const {
    if (options.hasNodes()) return options.nodes;
    const std::string chosen = environmentValue("MICC_NODES");
    return chosen.empty() ? provisionedFile("nodes") : chosen;
  }

 private:
  std::optional<std::vector<Host>> hosts_;
};

Hosts& theHosts() {
  static Hosts hosts;
  return hosts;
}

// The tasks of one job on a node share a connection to each of the others, since a login takes a tenth of a
// second. The path goes through /proc to be short enough for a socket.
std::string sharingAmongTasks(size_t host) {
  static const FileHandle session(open(environmentValue(kSessionVariable).c_str(), O_PATH | O_CLOEXEC));
  if (session.get() < 0) return "";
  return fmt::format("-o ControlMaster=auto -o ControlPersist=10 -o ControlPath=/proc/{}/fd/{}/peer{}",
                     getpid(), session.get(), host);
}

std::unique_ptr<Link> acquireLink(const std::string& name) {
  Hosts& hosts = theHosts();
  std::unique_lock lock(hosts.mutex);
  Hosts::Host* host = hosts.find(name);
  if (!host) {
    throw Unreachable(name + (!thisHost().empty() ? ": it is down"
                              : hosts.listPath().empty()
                                  ? ": name the list of nodes with --nodes or $MICC_NODES"
                                  : ": it is not listed in " + hosts.listPath()));
  }
  if (!host->fault.empty()) throw Unreachable(name + ": " + host->fault);
  while (!host->idle.empty()) {
    std::unique_ptr<Link> link = std::move(host->idle.back());
    host->idle.pop_back();
    if (!link->hasEnded()) return link;
  }
  const NodeLogin login = host->login;
  const std::string sharing = host->sharing;
  const ClusterOptions options = hosts.options;
  lock.unlock();
  return std::make_unique<Link>(login, sharing, options);
}

}  // namespace

void useNodes(const ClusterOptions& options) {
  const std::lock_guard lock(theHosts().mutex);
  theHosts().options = options;
}

ClusterOptions nodeOptions() {
  const std::lock_guard lock(theHosts().mutex);
  ClusterOptions options = theHosts().options;
  options.nodes = theHosts().listPath();
  return options;
}

Neighbours neighbours() {
  Hosts& hosts = theHosts();
  const std::lock_guard lock(hosts.mutex);
  Neighbours others{{}, hosts.options.node_timeout, hosts.options.task_timeout};
  for (const Hosts::Host& host : hosts.all()) {
    if (host.fault.empty()) others.logins.push_back(host.login);
  }
  return others;
}

void useNeighbours(const Neighbours& others) {
  Hosts& hosts = theHosts();
  const std::lock_guard lock(hosts.mutex);
  hosts.options.node_timeout = others.node_timeout;
  hosts.options.task_timeout = others.task_timeout;
  hosts.assign(others.logins);
  // The driver's way to a node may need files that only the driver has.
  const std::string peers = thisHost().empty() ? "" : provisionedFile("peers");
  for (size_t number = 0; Hosts::Host & host : hosts.all()) {
    host.sharing = sharingAmongTasks(number++);
    if (!peers.empty()) host.login.ssh = "ssh -F " + shellWord(peers);
  }
}

const std::string& thisHost() {
  static const std::string name = environmentValue(kHostVariable);
  return name;
}

std::vector<std::string> hostNames() {
  const std::lock_guard lock(theHosts().mutex);
  std::vector<std::string> names;
  for (const Hosts::Host& host : theHosts().all()) names.push_back(host.login.host());
  return names;
}

std::vector<std::string> requireHosts() {
  std::vector<std::string> names = hostNames();
  if (names.empty())
    throw UsageError("this needs nodes other than this machine; name their list with --nodes or $MICC_NODES");
  return names;
}

bool isHostDown(const std::string& host) {
  const std::lock_guard lock(theHosts().mutex);
  const Hosts::Host* found = theHosts().find(host);
  return !found || !found->fault.empty();
}

void noteHostDown(const std::string& host, const std::string& cause) {
  const std::lock_guard lock(theHosts().mutex);
  if (Hosts::Host* found = theHosts().find(host); found && found->fault.empty()) found->fault = cause;
}

void shareConnection(const std::string& host, const std::string& socket) {
  const std::lock_guard lock(theHosts().mutex);
  if (Hosts::Host* found = theHosts().find(host))
    found->sharing = "-o ControlMaster=no -o ControlPath=" + socket;
}

Call::Call(std::string host, std::string_view procedure, std::string_view request) : host_(std::move(host)) {
  try {
    link_ = acquireLink(host_);
    link_->request(procedure, request);
  } catch (const Link::Broken& broken) {
    giveUp(broken.cause);
  }
}

// NOLINTNEXTLINE(bugprone-exception-escape): the constructor has read the list of hosts already.
Call::~Call() {
  if (!link_ || !link_->isIdle()) return;
  const std::lock_guard lock(theHosts().mutex);
  if (Hosts::Host* host = theHosts().find(host_)) host->idle.push_back(std::move(link_));
}

std::optional<std::string_view> Call::next() {
  try {
    return link_->nextReply();
  } catch (const Link::Broken& broken) {
    giveUp(broken.cause);
  }
}

void Call::giveUp(const std::string& cause) {
  noteHostDown(host_, cause);
  throw Unreachable(host_ + ": " + cause);
}

}  // namespace micc
