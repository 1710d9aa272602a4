#include "libmicc/cluster/task_kind.h"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <numeric>

#include "libmicc/cluster/hosted_name.h"
#include "libmicc/cluster/job.h"
#include "libmicc/cluster/link.h"
#include "libmicc/cluster/serve.h"

namespace micc {
namespace {

// The task's first argument is a file with this, which each node gets only once.
struct TaskSetting {
  Neighbours others;
  std::string setting;
};

struct TaskRequest {
  std::vector<std::string> files;  // the driver's names for the other arguments
  std::vector<std::string> items;
};

using TaskReply = std::pair<uint32_t, std::string>;

InputNeeds needsOn(const Cluster& cluster, const ItemNeeds& item) {
  InputNeeds needs{{}, item.passing, item.bytes};
  if (!item.hosts.empty()) needs.nodes = cluster.nodesOf(item.hosts);
  for (const std::string& name : item.files) {
    const std::optional<HostedName> hosted = splitHostedName(name);
    if (!hosted && !canBeInput(name)) return {.bytes = item.bytes, .nodes = NodeSet()};
    if (!hosted) needs.files.push_back(name);
    if (hosted && !needs.nodes) needs.nodes = cluster.nodesOf({hosted->host});
  }
  return needs;
}

std::string callBytes(std::string_view name, const TaskRequest& request) {
  const ScratchFile file;
  const FileHandle handle = createFile(file.path());
  Channel channel(-1, handle.get(), [] {});
  writeCall(name, packed(request), channel);
  return Input(file.path()).readAll();
}

}  // namespace

void detail::spreadItems(std::string_view name, const TaskBody& body, const std::string& setting,
                         const std::vector<std::string>& items, std::span<const ItemNeeds> needs,
                         const TaskOptions& options, const ItemResults& take) {
  if (items.empty()) return;
  Cluster& cluster = sharedCluster();
  std::vector<InputNeeds> placed;
  placed.reserve(needs.size());
  for (const ItemNeeds& item : needs) placed.push_back(needsOn(cluster, item));
  // A task takes consecutive inputs, so those for the same nodes are put together.
  std::vector<size_t> order(items.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(
      order, {}, [&](size_t item) { return std::hash<std::optional<NodeSet>>()(placed[item].nodes); });

  ClusterJob job{.command = "exec micc-task run --",
                 .inputs = {},
                 .passing_files = {cluster.work().newPath()},
                 .cores_per_task = options.cores_per_task,
                 .splits = options.splits,
                 .replicas = options.replicas};
  writeWorkFile(job.passing_files[0], [&](Output& output) {
    output.write(packed(TaskSetting{neighbours(), setting}));
  });
  job.passing_files.insert(job.passing_files.end(), options.files.begin(), options.files.end());
  for (size_t file = 1; file <= job.passing_files.size(); ++file)
    job.command += fmt::format(" \"$MICC_STATIC_{}\"", file);
  job.command += " \"$@\"";
  for (const size_t item : order) {
    job.inputs.push_back(needs[item].name);
    job.needs.push_back(std::move(placed[item]));
  }
  job.standard_input = [&](size_t begin, size_t end) {
    TaskRequest request{options.files, {}};
    for (size_t input = begin; input < end; ++input) {
      request.files.insert(request.files.end(), job.needs[input].files.begin(), job.needs[input].files.end());
      request.items.push_back(items[order[input]]);
    }
    return callBytes(name, request);
  };

  const std::vector<size_t> left = runJob(cluster, job, [&](const TaskOutput& task) {
    const std::string path = unpackReply(cluster, task.reply);
    const Input replies(path);
    std::filesystem::remove(path);
    Channel channel(replies.fd(), -1, [] {});
    try {
      while (const std::optional<std::string_view> reply = readCallReply(channel, [](bool) {})) {
        const auto [item, result] = unpacked<TaskReply>(*reply);
        if (item >= task.end - task.begin) throw Channel::Closed();
        take(order[task.begin + item], result);
      }
    } catch (const Channel::Closed&) {
      throw FileError(job.inputs[task.begin], "the reply to its task is malformed");
    }
    if (options.after_task) options.after_task();
  });
  std::filesystem::remove(job.passing_files[0]);

  // In parts, since the files that are fetched stay until the end of one.
  constexpr int64_t kMostBytesHere = int64_t{1} << 30;
  for (size_t begin = 0, end = 0; begin < left.size(); begin = end) {
    std::vector<std::string> some;
    for (int64_t bytes = 0; end < left.size() && bytes < kMostBytesHere;
         bytes += job.needs[left[end++]].bytes)
      some.push_back(items[order[left[end]]]);
    TaskFiles files;
    body(setting, some, files,
         [&](size_t item, std::string_view result) { take(order[left[begin + item]], result); });
    if (options.after_task) options.after_task();
  }
}

ServedProcedure detail::taskProcedure(std::string_view name, TaskBody body) {
  return {name, Callers::kDriver,
          [body = std::move(body)](std::string_view bytes, const Replies<std::string>& reply) {
            const auto request = unpacked<TaskRequest>(bytes);
            const auto [others, setting] = unpacked<TaskSetting>(Input(taskArguments().at(0)).readAll());
            useNeighbours(others);
            std::map<std::string, std::string> paths;
            for (size_t file = 0; file < request.files.size(); ++file)
              paths[request.files[file]] = taskArguments().at(file + 1);
            TaskFiles files(std::move(paths));
            body(setting, request.items, files,
                 [&](size_t item, std::string_view result) { reply(packed(TaskReply(item, result))); });
          }};
}

bool canBeSent(const std::string& name) { return splitHostedName(name) || canBeInput(name); }

}  // namespace micc
