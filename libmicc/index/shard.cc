#include "libmicc/index/shard.h"

#include <algorithm>
#include <map>

#include "libmicc/cluster/staging.h"

namespace micc {
namespace {

std::map<std::string, StoredFile> stageFiles(const std::vector<std::string>& paths, int replicas) {
  std::map<std::string, StoredFile> files;
  if (paths.empty()) return files;
  int64_t largest = 0;
  int64_t total = 0;
  for (const std::string& path : paths) {
    const proto::TaskFile file = describeFile(path);
    files[path] = {
        path, std::string(kStagedKeys) + file.key(), file.size(), {}, file.path(), file.modified_ns()};
    largest = std::max(largest, file.size());
    total += file.size();
  }
  // Where one file has most of the bytes, its holders have most of the work anyway. With the rest too, they
  // need no other node.
  Cluster& cluster = sharedCluster();
  const ClusterJob job{.command = "",
                       .inputs = paths,
                       .splits = 2 * largest > total ? 1 : static_cast<int>(cluster.size()),
                       .inputs_stay = true,
                       .replicas = replicas};
  for (Stager stager(cluster, job); stager.stage(std::vector<bool>(paths.size())).empty();)
    requireLiveNode(cluster);
  for (auto& [path, file] : files) {
    const NodeSet holders = cluster.holders()[file.key.substr(kStagedKeys.size())] & cluster.live();
    for (size_t node = 0; node < cluster.size(); ++node) {
      if (holders[node] && !cluster.node(node).isLocal()) file.hosts.push_back(cluster.node(node).host());
    }
  }
  return files;
}

}  // namespace

std::vector<Shard> shareIndexes(std::span<const Index> indexes, int replicas) {
  sharedCluster().reportLosses();
  std::vector<std::string> paths;
  for (const Index& index : indexes) {
    if (!index.remote() && (paths.empty() || paths.back() != index.name())) paths.push_back(index.name());
  }
  const std::map<std::string, StoredFile> staged = stageFiles(paths, replicas);
  std::vector<Shard> shards;
  shards.reserve(indexes.size());
  std::vector<StoredFile*> on_nodes;
  std::map<std::string, uint32_t> streams;
  for (const Index& index : indexes) {
    if (const Shard* remote = index.remote()) {
      on_nodes.push_back(&shards.emplace_back(*remote).file);
    } else {
      shards.push_back(
          {staged.at(index.name()), streams[index.name()]++, index.videoCount(), index.settings()});
    }
  }
  reserveCopies(on_nodes);
  return shards;
}

std::vector<Index> openShards(std::span<const Shard> shards) {
  std::vector<Index> indexes;
  indexes.reserve(shards.size());
  for (const Shard& shard : shards) indexes.push_back(Index::open(shard));
  return indexes;
}

std::vector<Index> heldShards(std::span<const Shard> shards) {
  static std::map<std::pair<std::string, uint32_t>, Index> held;
  std::vector<Index> indexes;
  for (const Shard& shard : shards) {
    const std::pair key(shard.file.key, shard.stream);
    if (!held.contains(key)) {
      requireCopyHere(shard.file);
      held.emplace(key, Index::open(shard));
    }
    indexes.push_back(held.at(key));
  }
  return indexes;
}

void askShards(std::span<const Index> indexes, const std::function<void(const std::vector<size_t>&)>& here,
               const std::function<void(const std::string&, const std::vector<size_t>&,
                                        const std::vector<Shard>&)>& ask) {
  std::vector<size_t> local;
  std::vector<size_t> remote;
  std::vector<const StoredFile*> files;
  for (size_t number = 0; number < indexes.size(); ++number) {
    (indexes[number].remote() ? remote : local).push_back(number);
    if (indexes[number].remote()) files.push_back(&indexes[number].remote()->file);
  }
  if (remote.empty()) return here(local);
  std::future<void> others = std::async(std::launch::async, [&] {
    askHolders(files, [&](const std::string& host, std::vector<size_t> numbers) {
      std::vector<Shard> shards;
      shards.reserve(numbers.size());
      for (size_t& number : numbers) shards.push_back(*indexes[number = remote[number]].remote());
      ask(host, numbers, shards);
    });
  });
  if (!local.empty()) here(local);
  others.get();
}

}  // namespace micc
