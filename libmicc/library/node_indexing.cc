#include "libmicc/library/node_indexing.h"

#include <algorithm>
#include <utility>

#include "libmicc/cluster/hosted_name.h"
#include "libmicc/cluster/task_kind.h"
#include "libmicc/index/merge.h"
#include "libmicc/library/folder.h"
#include "libmicc/video/decoder_choice.h"
#include "libmicc/vocabulary/sent_vocabulary.h"

namespace micc {
namespace {

// With more, a task's last file would leave too many of them waiting.
constexpr int kCoresPerSegmentTask = 4;

struct IndexingSetting {
  SentVocabulary vocabulary;
  IndexSettings settings;
  DeviceOptions device;
  WorkLimits limits;
  Pass pass = Pass::kFirst;
  std::optional<Scattering> scattering;
  DecoderChoice decoder = chosenDecoder();
};

// A task gives the outcome of each file in the order of its segment, and then the segment.
struct IndexingResult {
  std::optional<FileOutcome> outcome = {};
  std::string bytes = {};
  std::optional<SegmentCopies> copies = {};
};

FileOutcome lostWithNode(const std::string& cause) { return {Status::kFailed, Retry::kAlways, cause}; }

void giveSegment(const std::vector<MergeSource>& parts, const IndexingSetting& setting, WorkFolder& drafts,
                 const Results<IndexingResult>& give) {
  constexpr size_t kPieceBytes = size_t{1} << 20;
  if (setting.scattering && !thisHost().empty()) {
    SegmentCopies copies =
        keepSegment(setting.scattering->owner, [&](Output& output) { mergeIndexes(parts, output); });
    offerReplicas(copies, setting.scattering->replicas);
    return give(0, {.copies = copies});
  }
  const std::string path = drafts.newPath();
  writeWorkFile(path, [&](Output& output) { mergeIndexes(parts, output); });
  const MappedFile segment(path);
  for (size_t at = 0; at < segment.bytes().size(); at += kPieceBytes)
    give(0, {.bytes = std::string(segment.bytes().substr(at, kPieceBytes))});
}

void indexItems(const IndexingSetting& setting, const std::vector<std::string>& names, TaskFiles& files,
                const Results<IndexingResult>& give) {
  chooseDecoder(setting.decoder);
  std::vector<size_t> items;
  std::vector<std::string> paths;
  std::vector<FileStamp> stamps;
  for (size_t item = 0; item < names.size(); ++item) {
    if (const std::optional<HostedName> hosted = splitHostedName(names[item]);
        hosted && hosted->host != thisHost()) {
      give(item, {lostWithNode("its node was lost")});
      continue;
    }
    items.push_back(item);
    stamps.push_back(stampOf(paths.emplace_back(files.pathOf(names[item]))).value_or(FileStamp()));
  }
  const Vocabulary vocabulary = setting.vocabulary.open(files);
  WorkFolder drafts;
  const IndexingJob job{paths,
                        stamps,
                        setting.settings,
                        vocabulary,
                        setting.device,
                        setting.limits,
                        [&](int64_t draft) { return drafts.path(std::to_string(draft)); },
                        setting.pass};
  std::vector<MergeSource> parts;
  indexFiles(job, [&](const Batch& batch) {
    if (batch.videos() > 0)
      parts.push_back({openSegmentFile(batch.segment, batch.videos(), setting.settings)});
    for (const auto& [number, outcome] : batch.outcomes) give(items[number], {outcome});
  });
  if (!parts.empty()) giveSegment(parts, setting, drafts, give);
}
constexpr TaskKind<IndexingSetting, std::string, IndexingResult> kIndex{"index", indexItems};

// A segment is of use only once it has all the replicas that can be had.
void secure(Batch& batch, int replicas) {
  try {
    restoreReplicas(batch.copies.value(), replicas);
  } catch (const Unreachable& error) {
    for (auto& [number, outcome] : batch.outcomes) outcome = lostWithNode(error.what());
  }
}

}  // namespace

void indexFilesOnNodes(const IndexingJob& job, const std::optional<Scattering>& scattering,
                       const std::function<void(const Batch&)>& take) {
  std::vector<ItemNeeds> needs;
  needs.reserve(job.paths.size());
  for (size_t number = 0; const std::string& path : job.paths) {
    const int64_t size = job.stamps[number++].size;
    needs.push_back({path, {path}, splitHostedName(path) ? size : 0});
  }
  Batch batch{job.draft_path(0)};
  std::optional<Output> segment;
  const auto add = [&](size_t number, IndexingResult result) {
    if (result.copies) batch.copies = std::move(result.copies);
    if (!result.bytes.empty()) (segment ? *segment : segment.emplace(batch.segment)).write(result.bytes);
    if (!result.outcome) return;
    // A copy's inode means nothing here. The stamp from before the job stands in: if the file has changed
    // since, the next run sees that and indexes it again.
    const int64_t size = std::exchange(result.outcome->stamp, job.stamps[number]).size;
    result.outcome->stamp.size = size;
    batch.outcomes.emplace_back(number, std::move(*result.outcome));
  };
  const auto finishBatch = [&] {
    if (segment) segment->commit();
    segment.reset();
    if (batch.copies) secure(batch, scattering.value().replicas);
    take(std::exchange(batch, {batch.segment}));
  };
  const IndexingSetting setting{
      SentVocabulary::of(job.vocabulary), job.settings, job.device, job.limits, job.pass, scattering};
  kIndex.spread(setting, {job.paths.begin(), job.paths.end()}, needs,
                {.files = setting.vocabulary.files(),
                 .cores_per_task = kCoresPerSegmentTask,
                 .after_task = finishBatch},
                add);
}

Procedures indexingProcedures() { return {kIndex.served()}; }

}  // namespace micc
