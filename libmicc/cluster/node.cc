#include "libmicc/cluster/node.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "libmicc/cluster/hosts.h"
#include "libmicc/cluster/messages.h"
#include "libmicc/io/version.h"

namespace micc {

// Each costs the driver's link about 200 bytes, which would soon outweigh the results.
constexpr double kBeatsPerTimeout = 8;

ClusterNode::ClusterNode(NodeLogin login, WorkFolder& work, double timeout, double task_timeout)
    : login_(std::move(login)),
      timeout_(timeout),
      beat_(std::min(timeout, task_timeout) / kBeatsPerTimeout),
      files_(work.newPath()) {
  // The version comes first, in a way that every version understands.
  const std::string command = fmt::format("{} --version && {}", workerCommand(""), workerCommand("session"));
  process_.emplace(login_.isLocal() ? command : "exec " + onNode(command, true), input_.read.get(),
                   output_.write.get(), createFile(files_ + ".errors").get());
  input_.read = FileHandle();
  output_.write = FileHandle();
}

ClusterNode::~ClusterNode() {
  constexpr double kCleanUpSeconds = 1;
  logOut();
  if (process_) process_->status(kCleanUpSeconds);
}

std::string ClusterNode::workerCommand(const std::string& verb) const {
  std::string program = login_.isLocal() ? shellWord(toolFolder() + "/micc-worker")
                                         : toolOnNode(fmt::format("{}={} micc-worker", kBeatVariable, beat_));
  if (verb.empty()) return program;
  return fmt::format("exec {} {}{} {}", program, verb,
                     login_.isLocal() ? " --in-place --store " + files_ + ".store" : "", session_);
}

std::string ClusterNode::onNode(const std::string& command, bool first_login) const {
  return login_.command(command, timeout_,
                        fmt::format("-o ControlPersist=no -o ControlPath={}.ssh -o ControlMaster={}", files_,
                                    first_login ? "yes" : "no"));
}

std::string ClusterNode::serveCommand(int threads) const {
  const std::string command = fmt::format("export MICC_JOBS={}; {}", threads, workerCommand("serve"));
  return login_.isLocal() ? command : "exec " + onNode(command, false);
}

void ClusterNode::watch(double now) {
  if (isLost()) return;
  std::string news;
  const bool connected = readAvailable(output_.read.get(), news);
  if (!news.empty()) heard_ = now;
  if (cores_ == 0) {
    greeting_ += news;
    readGreeting();
  }
  if (!connected) lose(lastWords(files_ + ".errors", "the connection has closed"));
  if (now - heard_ > timeout_) lose(fmt::format("no sign of life for {} seconds", timeout_));
  if (isLost() && !isLocal()) noteHostDown(host(), fault_);
}

// "micc-worker VERSION", and then the number of cores.
void ClusterNode::readGreeting() {
  constexpr std::string_view kStart = "micc-worker ";
  const size_t end = greeting_.find('\n');
  if (end == std::string::npos) return;
  if (!greeting_.starts_with(kStart))
    return lose(fmt::format("its login prints '{}', and must print nothing", greeting_.substr(0, end)));
  version_ = greeting_.substr(kStart.size(), end - kStart.size());
  if (version_ != micc::version())
    return lose(fmt::format("refused: it has MICC {}, and this is {}", version_, micc::version()));
  if (greeting_.find('\n', end + 1) == std::string::npos) return;
  cores_ = login_.cores > 0 ? login_.cores : std::max(1, std::atoi(&greeting_[end + 1]));
  if (!isLocal()) shareConnection(host(), files_ + ".ssh");
}

void ClusterNode::lose(const std::string& fault) {
  if (isLost()) return;
  fault_ = fault;
  logOut();
  process_.reset();
}

std::string lastWords(const std::string& errors, const std::string& otherwise) {
  constexpr size_t kMostBytes = 500;
  std::string text = std::filesystem::exists(errors) ? Input(errors).readAll() : "";
  std::erase(text, '\r');
  text.erase(text.find_last_not_of('\n') + 1);
  std::ranges::replace(text, '\n', ' ');
  return text.empty() ? otherwise : text.substr(text.size() - std::min(text.size(), kMostBytes));
}

}  // namespace micc
