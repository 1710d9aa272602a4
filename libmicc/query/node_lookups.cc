#include "libmicc/query/node_lookups.h"

#include <filesystem>

#include "libmicc/io/error.h"
#include "libmicc/io/parallel.h"
#include "libmicc/query/task_messages.h"

namespace micc {

NodeLookups::NodeLookups(Cluster& cluster, std::span<const Query* const> queries,
                         const References& references, const Quantiser& quantiser,
                         const SearchOptions& options)
    : options_(options) {
  const Collection collection(references.indexes);
  const std::string probes = cluster.work().newPath();
  writeWorkFile(probes, [&](Output& output) {
    RecordWriter writer(output, proto::KIND_CLUSTER, searchSettings(options));
    for (const Query* query : queries) {
      first_batches_.emplace(query, batches_);
      for (const QueryBatch& batch : batchesOf(*query, options)) {
        ++batches_;
        proto::ProbeList list;
        for (const Probe& probe : probesOf(collection, quantiser, *query, batch, options)) {
          list.add_words(probe.word);
          list.add_signatures(probe.signature);
          list.add_longest_lists(probe.longest);
        }
        writer.write(list);
      }
    }
    writer.finish();
  });
  // Every task answers every probe, so there are as few as keep the nodes busy.
  runJob(cluster,
         {.command = R"(exec micc-task lookup --settings "$MICC_STATIC_1" -- "$@")",
          .inputs = references.files,
          .passing_files = {probes},
          .cores_per_task = std::numeric_limits<int>::max(),
          .splits = static_cast<int>(cluster.size()),
          .inputs_stay = true},
         [&](const TaskOutput& task) {
           answers_.emplace(task.begin, openAnswers(unpackReply(cluster, task.reply)));
         });
  std::filesystem::remove(probes);

  uint64_t missing = 0;
  for (const Index& index : references.indexes) missing += index.keyframeCount();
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
  return [this, first = first_batches_.at(&query)](const QueryBatch& batch) {
    return answer(first + batch.number);
  };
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

void runLookupTask(const std::string& probes, const std::vector<std::string>& shards, Output& output) {
  RecordReader reader(probes, proto::KIND_CLUSTER);
  auto settings = reader.settings<proto::TaskSettings>();
  const Collection collection(openIndexes(shards));
  settings.set_keyframes(collection.keyframeCount());
  RecordWriter writer(output, proto::KIND_CLUSTER, settings);
  std::optional<uint64_t> first;
  pipeline(
      [&]() -> std::optional<std::vector<Probe>> {
        proto::ProbeList list;
        if (!reader.next(list)) return std::nullopt;
        if (list.words_size() != list.signatures_size() || list.words_size() != list.longest_lists_size())
          reader.fail("corrupt: a list of probes is malformed");
        std::vector<Probe> codes(list.words_size());
        for (int probe = 0; probe < list.words_size(); ++probe)
          codes[probe] = {list.signatures(probe), list.words(probe), list.longest_lists(probe)};
        return codes;
      },
      [&](const std::vector<Probe>& codes) {
        return findNeighbourhood(collection, codes, searchOptions(settings));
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
