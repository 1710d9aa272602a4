#include "libmicc/query/node_queries.h"

#include <filesystem>

#include "libmicc/io/parallel.h"
#include "libmicc/query/task_messages.h"

namespace micc {

NodeQueries::NodeQueries(Cluster& cluster, std::vector<std::string> paths, const References& references,
                         const SearchOptions& options, Device device)
    : paths_(std::move(paths)) {
  if (paths_.empty()) return;
  proto::TaskSettings settings = searchSettings(options);
  *settings.mutable_features() = toProto(references.settings);
  settings.set_device(static_cast<int>(device));
  const std::string vocabulary = cluster.work().newPath();
  writeWorkFile(vocabulary, [&](Output& output) { writeVocabulary(references.vocabulary, output); });
  runJob(cluster,
         {.command = R"(exec micc-task query -c "$MICC_STATIC_1" --settings "$MICC_STATIC_2" -- "$@")",
          .inputs = paths_,
          .passing_files = {vocabulary, writeTaskSettings(cluster.work(), settings)}},
         [&](const TaskOutput& task) { outputs_[task.begin] = unpackReply(cluster, task.reply); });
}

DecodedQuery NodeQueries::next() {
  if (const auto output = outputs_.find(next_); output != outputs_.end()) {
    reader_.emplace(output->second, proto::KIND_CLUSTER);
    std::filesystem::remove(output->second);
  }
  return readQuery(paths_.at(next_++), reader_.value());
}

void runQueryTask(const std::string& settings, const std::string& vocabulary,
                  const std::vector<std::string>& paths, Output& output) {
  const TaskSettings task = readTaskSettings(settings);
  const Vocabulary words = readVocabulary(vocabulary);
  const Quantiser quantiser(words, {static_cast<Device>(task.message.device())}, 0);
  RecordWriter writer(output, proto::KIND_CLUSTER, task.message);
  const CodingOptions coding = searchOptions(task.message).coding();
  pipelineOver(
      paths, [&](const std::string& path) { return decodeQuery(path, task.features, quantiser, coding); },
      [&](const DecodedQuery& decoded) { writeQuery(decoded, writer); });
  writer.finish();
}

}  // namespace micc
