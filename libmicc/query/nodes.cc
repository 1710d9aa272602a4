#include "libmicc/query/nodes.h"

#include <filesystem>

#include "libmicc/cluster/task_settings.h"
#include "libmicc/io/parallel.h"

namespace micc {
namespace {

proto::TaskSettings searchSettings(const SearchOptions& options) {
  proto::TaskSettings settings;
  settings.set_method(static_cast<int>(options.method));
  settings.set_last_stage(static_cast<int>(options.last_stage));
  settings.set_by(static_cast<int>(options.by));
  return settings;
}

SearchOptions searchOptions(const proto::TaskSettings& settings) {
  return {.method = static_cast<Method>(settings.method()),
          .last_stage = static_cast<Stage>(settings.last_stage()),
          .by = static_cast<SearchBy>(settings.by())};
}

}  // namespace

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
  QueryDecoder decoder(words,
                       {task.features,
                        searchOptions(task.message).coding(),
                        {static_cast<Device>(task.message.device())},
                        0,
                        searchOptions(task.message).by != SearchBy::kSound},
                       task.limits);
  RecordWriter writer(output, proto::KIND_CLUSTER, task.message);
  decoder.pipelineOver(
      paths, [&](const std::string& path) { return decoder.decode(path); },
      [&](const DecodedQuery& decoded) {
        writeQuery(decoded, [&](const Message& piece) { writer.write(piece); });
      });
  writer.finish();
}

NodeLookups::NodeLookups(Cluster& cluster, std::span<const Query* const> queries,
                         const SearchContext& context, const std::vector<std::string>& files)
    : options_(context.options) {
  const std::string probes = cluster.work().newPath();
  writeWorkFile(probes, [&](Output& output) {
    RecordWriter writer(output, proto::KIND_CLUSTER, searchSettings(options_));
    proto::ProbeList message;
    for (const Query* query : queries) {
      first_batches_.emplace(query, batches_);
      visitProbes(context, *query, [&](std::span<const Probe> batch) {
        ++batches_;
        message.mutable_probes()->assign(asBytes(batch));
        writer.write(message);
      });
    }
    writer.finish();
  });
  // Every task answers every probe, so there are as few as keep the nodes busy.
  runJob(cluster,
         {.command = R"(exec micc-task lookup --settings "$MICC_STATIC_1" -- "$@")",
          .inputs = files,
          .passing_files = {probes},
          .cores_per_task = std::numeric_limits<int>::max(),
          .splits = static_cast<int>(cluster.size()),
          .inputs_stay = true},
         [&](const TaskOutput& task) {
           answers_.emplace(task.begin, openAnswers(unpackReply(cluster, task.reply)));
         });
  std::filesystem::remove(probes);

  uint64_t missing = context.collection.keyframeCount();
  for (const auto& [first, answers] : answers_) missing -= answers.keyframes;
  if (missing != 0) throw std::runtime_error("the index has changed since the search began");
}

NodeLookups::ShardAnswers NodeLookups::openAnswers(const std::string& path) const {
  ShardAnswers answers{SeekableStream::open(path, proto::KIND_CLUSTER).at(0), {}};
  std::filesystem::remove(path);
  proto::TaskSettings settings;
  if (!settings.ParseFromString(answers.stream.header().settings()))
    answers.stream.fail("corrupt: unreadable settings");
  answers.keyframes = settings.keyframes();
  proto::ProbeAnswers message;
  for (uint64_t offset = answers.stream.entry(); answers.offsets.size() < batches_;
       answers.stream.read(offset, message))
    answers.offsets.push_back(offset);
  return answers;
}

NeighbourhoodSource NodeLookups::sourceFor(const Query& query) const {
  return [this, next = first_batches_.at(&query)](std::span<const Probe> probes) mutable {
    return answer(next++, probes);
  };
}

std::vector<Neighbourhood> NodeLookups::answer(size_t batch, std::span<const Probe> probes) const {
  std::vector<Neighbourhood> parts;
  uint64_t first_keyframe = 0;
  proto::ProbeAnswers message;
  for (const auto& [first, answers] : answers_) {
    uint64_t offset = answers.offsets.at(batch);
    answers.stream.read(offset, message);
    Neighbourhood& part = parts.emplace_back();
    appendValues(message.results(), part.results);
    appendValues(message.near(), part.near);
    for (NearFeature& feature : part.near) feature.keyframe += first_keyframe;
    first_keyframe += answers.keyframes;
  }
  std::vector<Neighbourhood> whole(1);
  whole[0] = joinNeighbourhoods(parts, probes, options_);
  return whole;
}

void runLookupTask(const std::string& probes, const std::vector<std::string>& files, Output& output) {
  RecordReader reader(probes, proto::KIND_CLUSTER);
  auto settings = reader.settings<proto::TaskSettings>();
  const Collection shard(openIndexes(files));
  settings.set_keyframes(shard.keyframeCount());
  RecordWriter writer(output, proto::KIND_CLUSTER, settings);
  std::optional<uint64_t> first;
  pipeline(
      [&]() -> std::optional<std::vector<Probe>> {
        proto::ProbeList message;
        if (!reader.next(message)) return std::nullopt;
        std::vector<Probe> batch;
        appendValues(message.probes(), batch);
        return batch;
      },
      [&](const std::vector<Probe>& batch) {
        return findNeighbourhood(shard, batch, searchOptions(settings));
      },
      [&](const std::vector<Neighbourhood>& found) {
        proto::ProbeAnswers message;
        for (const auto& [results, near] : found) {
          message.mutable_results()->append(asBytes(results));
          message.mutable_near()->append(asBytes(near));
        }
        const uint64_t offset = writer.write(message);
        first = first.value_or(offset);
      });
  writer.finish(first.value_or(0));
}

}  // namespace micc
