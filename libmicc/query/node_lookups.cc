#include "libmicc/query/node_lookups.h"

#include <filesystem>

#include "libmicc/io/error.h"
#include "libmicc/io/parallel.h"
#include "libmicc/query/references.h"
#include "libmicc/query/task_messages.h"

namespace micc {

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
  return [this, next = first_batches_.at(&query)](std::span<const Probe>) mutable { return answer(next++); };
}

Neighbourhood NodeLookups::answer(size_t batch) const {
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
  return joinNeighbourhoods(parts, options_);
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
      [&](const Neighbourhood& found) {
        proto::ProbeAnswers message;
        message.mutable_results()->assign(asBytes(found.results));
        message.mutable_near()->assign(asBytes(found.near));
        const uint64_t offset = writer.write(message);
        first = first.value_or(offset);
      });
  writer.finish(first.value_or(0));
}

}  // namespace micc
