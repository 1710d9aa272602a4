#include "libmicc/query/node_queries.h"

#include <filesystem>

#include "libmicc/query/task_messages.h"

namespace micc {

NodeQueries::NodeQueries(Cluster& cluster, std::vector<std::string> paths, const References& references,
                         const SearchOptions& options, Device device, const WorkLimits& limits)
    : paths_(std::move(paths)) {
  if (paths_.empty()) return;
  const std::string settings = writeTaskSettings(cluster.work(), searchSettings(options), references.settings,
                                                 static_cast<int>(device), limits);
  const std::string vocabulary = cluster.work().newPath();
  writeWorkFile(vocabulary, [&](Output& output) { writeVocabulary(references.vocabulary, output); });
  runJob(cluster,
         {.command = R"(exec micc-task query -c "$MICC_STATIC_1" --settings "$MICC_STATIC_2" -- "$@")",
          .inputs = paths_,
          .passing_files = {vocabulary, settings}},
         [&](const TaskOutput& task) { outputs_[task.begin] = unpackReply(cluster, task.reply); });
}

DecodedQuery NodeQueries::next() {
  if (const auto output = outputs_.find(next_); output != outputs_.end()) {
    reader_.emplace(output->second, proto::KIND_CLUSTER);
    std::filesystem::remove(output->second);
  }
  const std::string& path = paths_.at(next_++);
  RecordReader& reader = reader_.value();
  std::optional<DecodedQuery> decoded = readQuery(path, [&](Message& piece) { return reader.next(piece); });
  if (!decoded) reader.fail("corrupt: the query " + path + " is missing");
  return std::move(*decoded);
}

void runQueryTask(const std::string& settings, const std::string& vocabulary,
                  const std::vector<std::string>& paths, Output& output) {
  const TaskSettings task = readTaskSettings(settings);
  const Vocabulary words = readVocabulary(vocabulary);
  QueryDecoder decoder(
      words,
      {task.features, searchOptions(task.message).coding(), {static_cast<Device>(task.message.device())}},
      task.limits);
  RecordWriter writer(output, proto::KIND_CLUSTER, task.message);
  decoder.pipelineOver(
      paths, [&](const std::string& path) { return decoder.decode(path); },
      [&](const DecodedQuery& decoded) {
        writeQuery(decoded, [&](const Message& piece) { writer.write(piece); });
      });
  writer.finish();
}

}  // namespace micc
