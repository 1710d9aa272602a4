// Long work for the nodes: a list of items, which is cut into tasks. Each task is one call of micc-task.
#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "libmicc/cluster/task_files.h"

namespace micc {

struct ItemNeeds {
  std::string name;  // for messages
  // Those of the driver's are staged. If others are on nodes, the first one's node does the item. If one
  // cannot be sent, the driver does.
  std::vector<std::string> files = {};
  int64_t bytes = 0;                    // how much work it is, beyond the size of the driver's files
  std::vector<std::string> hosts = {};  // if not empty, one of these does it
  bool passing = false;                 // its files are of no use to later jobs
};

struct TaskOptions {
  std::vector<std::string> files = {};  // that every task needs
  // These three are as in ClusterJob.
  int cores_per_task = 1;
  int splits = 0;
  int replicas = 0;
  std::function<void()> after_task = {};  // once all its results have been taken
};

namespace detail {
using ItemResults = std::function<void(size_t item, std::string_view result)>;
using TaskBody = std::function<void(std::string_view setting, std::span<const std::string> items, TaskFiles&,
                                    const ItemResults&)>;
void spreadItems(std::string_view name, const TaskBody& body, const std::string& setting,
                 const std::vector<std::string>& items, std::span<const ItemNeeds> needs,
                 const TaskOptions& options, const ItemResults& take);
ServedProcedure taskProcedure(std::string_view name, TaskBody body);
}  // namespace detail

// Takes the number of an item and a result, of which an item may have any number. One thread at a time may
// call it.
template <typename Result>
using Results = std::function<void(size_t item, Result)>;

// The three types are plain values (io/wire.h). The setting is the same for all tasks.
template <typename Setting, typename Item, typename Result>
struct TaskKind {
  std::string_view name;
  void (*run)(const Setting&, const std::vector<Item>&, TaskFiles&, const Results<Result>&);

  ServedProcedure served() const { return detail::taskProcedure(name, body()); }

  // On the nodes of sharedCluster(). `take` has each task's results once it has ended well. What no node can
  // do is done on this machine.
  void spread(const Setting& setting, const std::vector<Item>& items, std::span<const ItemNeeds> needs,
              const TaskOptions& options, const Results<Result>& take) const {
    std::vector<std::string> bytes;
    bytes.reserve(items.size());
    for (const Item& item : items) bytes.push_back(packed(item));
    detail::spreadItems(name, body(), packed(setting), bytes, needs, options,
                        [&](size_t item, std::string_view result) { take(item, unpacked<Result>(result)); });
  }

 private:
  detail::TaskBody body() const {
    return [work = run](std::string_view setting, std::span<const std::string> bytes, TaskFiles& files,
                        const detail::ItemResults& give) {
      std::vector<Item> items;
      items.reserve(bytes.size());
      for (const std::string& item : bytes) items.push_back(unpacked<Item>(item));
      work(unpacked<Setting>(setting), items, files,
           [&](size_t item, const Result& result) { give(item, packed(result)); });
    };
  }
};

// Whether it may be among ItemNeeds::files.
bool canBeSent(const std::string& name);

}  // namespace micc
