#include "libmicc/cluster/staging.h"

#include <fmt/core.h>
#include <sys/stat.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <fstream>
#include <utility>

#include "libmicc/io/error.h"
#include "libmicc/io/file_system.h"
#include "libmicc/io/hash.h"
#include "libmicc/io/progress.h"

namespace micc {
namespace {

namespace fs = std::filesystem;

// A file that cannot be read is withheld, and then its task fails as it would have here.
void sendFile(const proto::TaskFile& file, PieceWriter& request) {
  request.file(file);
  try {
    if (!file.passing() && !canBeInput(file.path())) return request.result({EXIT_FAILURE, ""});
    Input input(file.path());
    request.copy(input);
    if (describeFile(file.path()).key() != file.key())
      throw FileError(file.path(), "changed while it was being read");
    request.result({});
  } catch (const FileError& error) {
    if (error.path() != file.path()) throw;
    report(error.what());
    request.result({EXIT_FAILURE, ""});
  }
}

}  // namespace

proto::TaskFile describeFile(const std::string& name) {
  proto::TaskFile file;
  file.set_name(name);
  file.set_path(fs::absolute(name));
  struct stat status {};
  stat(name.c_str(), &status);
  file.set_size(status.st_size);
  file.set_modified_ns(nanosecondsOf(status.st_mtim));
  file.set_executable((status.st_mode & S_IXUSR) != 0);
  const std::array<int64_t, 4> stamp = {static_cast<int64_t>(status.st_ino), file.size(), file.modified_ns(),
                                        nanosecondsOf(status.st_ctim)};
  const std::string path = fs::path(file.path()).lexically_normal();
  file.set_key(fmt::format("{:016x}", hashBytes(path, hashBytes(asBytes(stamp)))));
  return file;
}

int slotsOf(const ClusterNode& node, const ClusterJob& job) {
  return node.isLive() ? (node.cores() - 1) / job.cores_per_task + 1 : 0;
}

Stager::Stager(Cluster& cluster, const ClusterJob& job) : cluster_(cluster), job_(job) {
  for (size_t node = 0; node < cluster.size(); ++node) local_[node] = cluster.node(node).isLocal();
  for (size_t input = 0; input < job.inputs.size(); ++input) {
    std::vector<proto::TaskFile>& files = inputs_.emplace_back();
    const InputNeeds needs = job.needs.empty() ? InputNeeds{{job.inputs[input]}} : job.needs[input];
    for (const std::string& name : needs.files)
      files.push_back(needs.passing ? describePassing(name) : describeFile(name));
  }
  for (const std::string& name : job.static_files) static_files_.push_back(describeFile(name));
  for (const std::string& name : job.passing_files) static_files_.push_back(describePassing(name));
  survey();
}

proto::TaskFile Stager::describePassing(const std::string& name) {
  proto::TaskFile file = describeFile(name);
  file.clear_name();
  file.set_passing(true);
  cluster_.holders().try_emplace(file.key(), local_);
  return file;
}

// No file has a negative size, so that a node finds none in place.
proto::TaskFile Stager::asSent(proto::TaskFile file) const {
  if (cluster_.options().storage == Storage::kStaged || file.passing()) file.set_size(-1);
  return file;
}

void Stager::survey() {
  std::vector<const proto::TaskFile*> unknown;
  const auto note = [&](const std::vector<proto::TaskFile>& files) {
    for (const proto::TaskFile& file : files) {
      if (cluster_.holders().try_emplace(file.key(), local_).second) unknown.push_back(&file);
    }
  };
  std::ranges::for_each(inputs_, note);
  note(static_files_);
  if (unknown.empty()) return;
  const auto replies = cluster_.ask(~local_, [&](size_t, Output& output) {
    PieceWriter request(output, requestTo(proto::Request::SURVEY));
    for (const proto::TaskFile* file : unknown) request.file(asSent(*file));
    request.finish();
  });
  for (const auto& [node, reply] : replies) {
    const std::string held = replyText(reply);
    for (size_t file = 0; file < unknown.size(); ++file)
      cluster_.holders()[unknown[file]->key()][node] = held.at(file) == '1';
  }
}

std::vector<InputPlace> Stager::places(const std::vector<bool>& done) {
  const NodeSet usable = cluster_.live() & willing_;
  std::vector<InputPlace> all;
  all.reserve(inputs_.size());
  for (size_t input = 0; input < inputs_.size(); ++input) {
    InputPlace& place = all.emplace_back(InputPlace{0, usable, !done[input]});
    if (!job_.needs.empty()) {
      place.bytes = job_.needs[input].bytes;
      place.holders &= job_.needs[input].nodes.value_or(usable);
    }
    for (const proto::TaskFile& file : inputs_[input]) {
      place.bytes += file.size();
      place.holders &= cluster_.holders()[file.key()];
    }
  }
  return all;
}

// An empty file that says that an input which stays has been on the nodes.
std::string Stager::placedMark(const proto::TaskFile& file) const {
  return cacheFolder() + "/placed/" + file.key();
}

void Stager::requireReplica(const proto::TaskFile& file) {
  if ((cluster_.holders()[file.key()] & cluster_.live()).any() || file.passing()) return;
  if (cluster_.options().storage == Storage::kShared)
    throw FileError(file.name(), "no live node can read it; is the shared storage mounted?");
  if (job_.inputs_stay && cluster_.live().count() < cluster_.size() && fs::exists(placedMark(file)))
    throw FileError(file.name(),
                    "this shard has no live replica; bring its nodes back, or take them off the list");
}

// While a node is away, its replicas are not made up for, since it may be back for the next job.
void Stager::planReplicas(std::vector<InputPlace> places, Shipments& shipments) {
  const NodeSet usable = cluster_.live() & willing_;
  const int replicas = job_.replicas > 0 ? job_.replicas : cluster_.options().replicas;
  const size_t enough = cluster_.live().count() == cluster_.size() ? replicas : 1;
  for (size_t input = 0; input < places.size(); ++input) {
    InputPlace& place = places[input];
    for (const proto::TaskFile& file : inputs_[input]) {
      if (place.wanted) requireReplica(file);
    }
    if (place.wanted && !job_.needs.empty() && job_.needs[input].nodes) {
      place.holders = usable & job_.needs[input].nodes.value_or(usable);
      place.wanted = false;
    }
    place.holders &= ~local_;
    place.wanted = place.wanted && !inputs_[input].empty() && place.holders.count() < enough;
  }
  std::vector<int> slots(cluster_.size());
  for (size_t node = 0; node < slots.size(); ++node)
    slots[node] = local_[node] || !willing_[node] ? 0 : slotsOf(cluster_.node(node), job_);
  placeReplicas(places, slots, replicas, job_.splits);
  for (size_t input = 0; input < places.size(); ++input) {
    for (const proto::TaskFile& file : inputs_[input]) {
      if (cluster_.options().storage != Storage::kShared || file.passing())
        plan(file, places[input].holders, shipments);
    }
  }
}

void Stager::plan(const proto::TaskFile& file, NodeSet nodes, Shipments& shipments) {
  NodeSet& holders = cluster_.holders()[file.key()];
  nodes &= ~holders;
  // A node that fails to take its copies is lost, so they can be counted as there already.
  holders |= nodes;
  for (size_t node = 0; nodes.any() && node < shipments.size(); ++node) {
    if (nodes[node]) shipments[node].push_back(&file);
  }
}

void Stager::send(const Shipments& shipments) {
  constexpr double kBytesPerMegabyte = 1e6;
  NodeSet nodes;
  double bytes = 0;
  for (size_t node = 0; node < shipments.size(); ++node) {
    for (const proto::TaskFile* file : shipments[node]) {
      nodes.set(node);
      bytes += file->size();
      if (!file->passing()) cluster_.node(node).totals.staged_bytes += file->size();
    }
  }
  Progress progress("MB staged", bytes / kBytesPerMegabyte);
  cluster_.ask(nodes, [&](size_t node, Output& output) {
    PieceWriter request(output, requestTo(proto::Request::RECEIVE));
    for (const proto::TaskFile* file : shipments[node]) {
      sendFile(*file, request);
      progress.advance(file->size() / kBytesPerMegabyte);
    }
    request.finish();
  });
}

std::vector<InputSplit> Stager::stage(const std::vector<bool>& done) {
  const NodeSet live = cluster_.live();
  Shipments shipments(cluster_.size());
  planReplicas(places(done), shipments);
  for (const proto::TaskFile& file : static_files_) plan(file, live, shipments);
  send(shipments);
  if (cluster_.live() != live) return {};

  if (job_.inputs_stay) {
    // Without its mark a shard is staged again, which takes longer and gives the same answer.
    std::error_code ignored;
    fs::create_directories(cacheFolder() + "/placed", ignored);
    for (const std::vector<proto::TaskFile>& files : inputs_) std::ofstream(placedMark(files.at(0))).flush();
  }
  int slots = 0;
  for (size_t node = 0; node < cluster_.size(); ++node) slots += slotsOf(cluster_.node(node), job_);
  std::vector<InputPlace> placed = places(done);
  for (size_t input = 0; input < placed.size(); ++input) {
    if (placed[input].holders.none() && std::exchange(placed[input].wanted, false)) orphans_.push_back(input);
  }
  return cutSplits(placed, slots, job_.splits);
}

proto::Request Stager::requestFor(const InputSplit& split) const {
  proto::Request request = requestTo(proto::Request::RUN);
  request.set_command(job_.command);
  request.set_folder(fs::current_path());
  if (job_.standard_input) request.set_standard_input(job_.standard_input(split.begin, split.end));
  for (size_t input = split.begin; input < split.end; ++input) {
    for (const proto::TaskFile& file : inputs_[input]) *request.add_inputs() = asSent(file);
  }
  for (const proto::TaskFile& file : static_files_) *request.add_static_files() = asSent(file);
  return request;
}

}  // namespace micc
