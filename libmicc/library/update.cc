#include "libmicc/library/update.h"

#include <algorithm>
#include <set>

#include "libmicc/cluster/job.h"
#include "libmicc/library/arrivals.h"
#include "libmicc/library/compact.h"
#include "libmicc/library/fruitless_folders.h"
#include "libmicc/library/known_archives.h"
#include "libmicc/library/missing_sound.h"
#include "libmicc/library/node_indexing.h"
#include "libmicc/library/recognise.h"
#include "libmicc/library/selection.h"

namespace micc {
namespace {

// Twice, possible copies wait for one of their kind: first those with the same sample, then those with the
// same hash. What is left after that is copies of files that failed, and each is tried by itself.
constexpr int kRoundsWithWaiting = 2;

// The lists of the files in hand take about 1.5 kB for each, and get an eighth of the memory.
constexpr int64_t kMemoryPerFileInHand = 12'000;

void checkpoint(LibraryWriter& writer, Recorder& recorder) {
  recorder.commit();
  mergeSegments(writer, MergeEffort::kDuringRun);
}

// On this machine if there is no `cluster`.
void decodeFilesOn(Cluster* cluster, std::span<const Arrival> files, Pass pass, LibraryWriter& writer,
                   Recorder& recorder, const UpdateOptions& options) {
  if (files.empty()) return;
  std::vector<std::string> paths;
  std::vector<FileStamp> stamps;
  for (const Arrival& file : files) {
    paths.push_back(file.names[0]);
    stamps.push_back(file.stamp);
  }
  const Vocabulary vocabulary = writer.folder().openVocabulary(writer.settings());
  const auto draftPath = [&](int64_t draft) { return writer.draftPath(draft); };
  const IndexingJob job{paths,          stamps,         writer.settings(), vocabulary,
                        options.device, options.limits, draftPath,         pass};
  const auto record = [&](const Batch& batch) {
    std::vector<std::pair<const Arrival*, FileOutcome>> outcomes;
    outcomes.reserve(batch.outcomes.size());
    for (const auto& [number, outcome] : batch.outcomes) outcomes.emplace_back(&files[number], outcome);
    recorder.recordBatch(batch.segment, outcomes);
  };
  if (cluster) {
    indexFilesOnNodes(*cluster, job, writer.folder().vocabulary(), record,
                      [&] { checkpoint(writer, recorder); });
    return;
  }
  indexFiles(job, [&](const Batch& batch) {
    record(batch);
    checkpoint(writer, recorder);
  });
}

void decodeFiles(std::span<Arrival> files, Pass pass, LibraryWriter& writer, Recorder& recorder,
                 const UpdateOptions& options, Cluster* cluster) {
  // What cannot be sent is tried here, where it fails with its true cause.
  const auto here = std::stable_partition(
      files.begin(), files.end(), [&](const Arrival& file) { return cluster && canBeInput(file.names[0]); });
  decodeFilesOn(nullptr, {here, files.end()}, pass, writer, recorder, options);
  decodeFilesOn(cluster, {files.begin(), here}, pass, writer, recorder, options);
}

void fillIn(const std::vector<ContentId>& sketches, LibraryWriter& writer, Recorder& recorder,
            const UpdateOptions& options, Cluster* cluster) {
  std::vector<Arrival> files;
  for (auto sketch = sketches.begin(); sketch != sketches.end();) {
    for (const LibraryFile& file : joinNames(writer.catalogue().namesOf(*sketch))) {
      if (file.status != Status::kIndexed) continue;
      files.push_back({.names = {file.path},
                       .shown_name = file.path,
                       .stamp = file.stamp,
                       .before = writer.catalogue().name(file.path),
                       .sketch = *sketch});
      break;
    }
    if (++sketch != sketches.end() && std::ssize(files) < options.limits.memory / kMemoryPerFileInHand)
      continue;
    decodeFiles(files, Pass::kFillingIn, writer, recorder, options, cluster);
    checkpoint(writer, recorder);
    files.clear();
  }
}

std::unique_ptr<Cluster> clusterFor(const UpdateOptions& options) {
  return options.cluster.hasNodes() ? std::make_unique<Cluster>(options.cluster) : nullptr;
}

void takeIn(std::vector<Arrival> files, LibraryWriter& writer, Recorder& recorder,
            const UpdateOptions& options, Cluster* cluster) {
  for (int round = 0; !files.empty(); ++round) {
    files = recordKnown(std::move(files), writer.catalogue(), recorder);
    std::vector<Arrival> waiting =
        round < kRoundsWithWaiting ? takePossibleCopies(files) : std::vector<Arrival>();
    // What has come through a pipe could never be filled in.
    const auto whole = std::stable_partition(
        files.begin(), files.end(), [&](const Arrival& file) { return options.quick && !file.piped_name; });
    decodeFiles({whole, files.end()}, Pass::kFirst, writer, recorder, options, cluster);
    decodeFiles({files.begin(), whole}, Pass::kQuick, writer, recorder, options, cluster);
    checkpoint(writer, recorder);
    files = std::move(waiting);
  }
}

}  // namespace

Update updateLibrary(const std::string& folder, const std::vector<std::string>& paths,
                     const UpdateOptions& options) {
  if (!LibraryFolder{folder}.exists() && !paths.empty() && std::ranges::all_of(paths, isMissing)) {
    for (const FileError& problem : findVideos(paths).problems) report(problem.what());
    return {{}, true};
  }
  const std::unique_ptr<Cluster> cluster = clusterFor(options);
  LibraryWriter writer(folder, options.if_locked, [&] { return basisFor(options.settings); });
  requireSettings(writer, options.settings);
  Recorder recorder(writer);
  Update update;
  std::vector<FileError> problems;
  FruitlessFolders fruitless(paths);
  const WalkOptions walking = withKnownArchives(options.walk, writer.catalogue());
  findVideosInParts(paths, walking, options.limits.memory / kMemoryPerFileInHand, [&](Walk walk) {
    fruitless.note(walk);
    std::ranges::move(walk.problems, std::back_inserter(problems));
    std::vector<Arrival> files =
        findArrivals(std::exchange(walk.files, {}), options.walk.media, writer.catalogue(), options.pipes,
                     recorder, options.list_names ? &update.names : nullptr);
    takeIn(std::move(files), writer, recorder, options, cluster.get());
  });
  fruitless.explain(options.walk, options.pipes);
  const std::set<std::string_view> named(paths.begin(), paths.end());
  for (const FileError& problem : problems)
    recorder.recordProblem(options.pipes.shown(problem), named.contains(problem.path()));
  recorder.commit();
  if (!options.quick) {
    fillIn(writer.catalogue().sketches(), writer, recorder, options, cluster.get());
    addMissingSound(writer, recorder, options.limits);
  }
  mergeSegments(writer, MergeEffort::kAfterRun);
  if (cluster) cluster->summarise();
  update.some_unreadable = recorder.someUnreadable();
  return update;
}

bool fillInSketches(LibraryWriter& writer, const std::vector<ContentId>& sketches,
                    const UpdateOptions& options) {
  if (sketches.empty()) return true;
  Recorder recorder(writer);
  fillIn(sketches, writer, recorder, options, clusterFor(options).get());
  mergeSegments(writer, MergeEffort::kAfterRun);
  return !recorder.someUnreadable();
}

}  // namespace micc
