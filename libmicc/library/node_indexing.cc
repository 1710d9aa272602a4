#include "libmicc/library/node_indexing.h"

#include <filesystem>

#include "libmicc/cluster/job.h"
#include "libmicc/cluster/task_settings.h"

namespace micc {
namespace {

// With more, a task's last file would leave too many of them waiting.
constexpr int kCoresPerSegmentTask = 4;

void writeBatch(const Batch& batch, RecordWriter& writer) {
  proto::SegmentPiece piece;
  if (!isMissing(batch.segment)) {
    constexpr size_t kPieceBytes = size_t{1} << 20;
    const MappedFile segment(batch.segment);
    for (size_t at = 0; at < segment.bytes().size(); at += kPieceBytes) {
      piece.mutable_data()->assign(segment.bytes().substr(at, kPieceBytes));
      writer.write(piece);
    }
    std::filesystem::remove(batch.segment);
  }
  piece.clear_data();
  for (const auto& [input, outcome] : batch.outcomes) {
    proto::SegmentPiece::Outcome& message = *piece.add_outcomes();
    message.set_input(input);
    message.set_status(static_cast<int>(outcome.status));
    message.set_retry(static_cast<int>(outcome.retry));
    message.set_cause(outcome.cause);
    message.set_size(outcome.stamp.size);
    message.set_sample(outcome.digest.sample);
    message.set_hash_low(outcome.digest.hash[0]);
    message.set_hash_high(outcome.digest.hash[1]);
  }
  writer.write(piece);
}

// The node's inode means nothing here. The stamp from before the job stands in: if the file has changed
// since, the next run sees that and indexes it again.
FileOutcome outcomeFromNode(const proto::SegmentPiece::Outcome& message, FileStamp stamp) {
  stamp.size = message.size();
  return {static_cast<Status>(message.status()),
          static_cast<Retry>(message.retry()),
          message.cause(),
          stamp,
          {message.sample(), {message.hash_low(), message.hash_high()}}};
}

void takeBatches(const std::string& path, const TaskOutput& task, const IndexingJob& job,
                 const std::function<void(const Batch&)>& take) {
  RecordReader reader(path, proto::KIND_CLUSTER);
  Batch batch{job.draft_path(0)};
  std::optional<Output> segment;
  for (proto::SegmentPiece piece; reader.next(piece);) {
    if (piece.outcomes().empty()) {
      (segment ? *segment : segment.emplace(batch.segment)).write(piece.data());
      continue;
    }
    if (segment) segment->commit();
    segment.reset();
    batch.outcomes.clear();
    for (const proto::SegmentPiece::Outcome& outcome : piece.outcomes()) {
      const size_t number = task.begin + outcome.input();
      if (number >= task.end) reader.fail("corrupt: an outcome of no input");
      batch.outcomes.emplace_back(number, outcomeFromNode(outcome, job.stamps[number]));
    }
    take(batch);
  }
}

}  // namespace

void indexFilesOnNodes(Cluster& cluster, const IndexingJob& job, const std::string& vocabulary,
                       const std::function<void(const Batch&)>& take,
                       const std::function<void()>& after_task) {
  proto::TaskSettings settings;
  settings.set_quick(job.pass == Pass::kQuick);
  const ClusterJob tasks{
      .command = R"(exec micc-task segment -c "$MICC_STATIC_1" --settings "$MICC_STATIC_2" "$@")",
      .inputs = {job.paths.begin(), job.paths.end()},
      .static_files = {vocabulary},
      .passing_files = {writeTaskSettings(cluster.work(), settings, job.settings.features,
                                          static_cast<int>(job.device.device), job.limits)},
      .cores_per_task = kCoresPerSegmentTask};
  runJob(cluster, tasks, [&](const TaskOutput& task) {
    const std::string path = unpackReply(cluster, task.reply);
    takeBatches(path, task, job, take);
    std::filesystem::remove(path);
    after_task();
  });
}

void runSegmentTask(const std::string& settings, const std::string& vocabulary,
                    const std::vector<std::string>& paths, Output& output) {
  const TaskSettings task = readTaskSettings(settings);
  const Vocabulary words = readVocabulary(vocabulary);
  std::vector<FileStamp> stamps;
  stamps.reserve(paths.size());
  for (const std::string& path : paths) stamps.push_back(stampOf(path).value_or(FileStamp()));

  const WorkFolder drafts;
  const IndexingJob job{paths,
                        stamps,
                        {task.features, words.identity()},
                        words,
                        {static_cast<Device>(task.message.device())},
                        task.limits,
                        [&](int64_t draft) { return drafts.path(std::to_string(draft)); },
                        task.message.quick() ? Pass::kQuick : Pass::kFirst};
  RecordWriter writer(output, proto::KIND_CLUSTER, task.message);
  indexFiles(job, [&](const Batch& batch) { writeBatch(batch, writer); });
  writer.finish();
}

}  // namespace micc
