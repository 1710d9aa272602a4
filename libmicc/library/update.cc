#include "libmicc/library/update.h"

#include <algorithm>
#include <set>
#include <utility>

#include "libmicc/cluster/job.h"
#include "libmicc/library/arrivals.h"
#include "libmicc/library/compact.h"
#include "libmicc/library/fruitless_folders.h"
#include "libmicc/library/hosted_files.h"
#include "libmicc/library/known_archives.h"
#include "libmicc/library/missing_sound.h"
#include "libmicc/library/node_indexing.h"
#include "libmicc/library/recognise.h"
#include "libmicc/library/scatter.h"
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

void decodeFilesOn(bool nodes, std::span<const Arrival> files, Pass pass, LibraryWriter& writer,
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
    recorder.recordBatch(batch, files);
    checkpoint(writer, recorder);
  };
  nodes ? indexFilesOnNodes(job, writer.scattering(), record) : indexFiles(job, record);
}

void decodeFiles(std::span<Arrival> files, Pass pass, LibraryWriter& writer, Recorder& recorder,
                 const UpdateOptions& options) {
  const bool nodes = options.cluster.hasNodes() || writer.scattering();
  // What cannot be sent is tried here, where it fails with its true cause.
  const auto here = std::stable_partition(files.begin(), files.end(), [&](const Arrival& file) {
    return splitHostedName(file.names[0]) || (nodes && canBeInput(file.names[0]));
  });
  decodeFilesOn(false, {here, files.end()}, pass, writer, recorder, options);
  decodeFilesOn(true, {files.begin(), here}, pass, writer, recorder, options);
}

void fillIn(const std::vector<ContentId>& sketches, LibraryWriter& writer, Recorder& recorder,
            const UpdateOptions& options) {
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
    decodeFiles(files, Pass::kFillingIn, writer, recorder, options);
    checkpoint(writer, recorder);
    files.clear();
  }
}

void takeIn(std::vector<Arrival> files, LibraryWriter& writer, Recorder& recorder,
            const UpdateOptions& options) {
  for (int round = 0; !files.empty(); ++round) {
    files = recordKnown(std::move(files), writer.catalogue(), recorder);
    std::vector<Arrival> waiting =
        round < kRoundsWithWaiting ? takePossibleCopies(files) : std::vector<Arrival>();
    // What has come through a pipe could never be filled in.
    const auto whole = std::stable_partition(
        files.begin(), files.end(), [&](const Arrival& file) { return options.quick && !file.piped_name; });
    decodeFiles({whole, files.end()}, Pass::kFirst, writer, recorder, options);
    decodeFiles({files.begin(), whole}, Pass::kQuick, writer, recorder, options);
    checkpoint(writer, recorder);
    files = std::move(waiting);
  }
}

}  // namespace

Update updateLibrary(const std::string& folder, const std::vector<std::string>& paths,
                     const UpdateOptions& options) {
  std::vector<std::string> local;
  std::vector<std::string> hosted;
  for (const std::string& path : paths) (splitHostedName(path) ? hosted : local).push_back(path);
  if (options.cluster.hasNodes() || !hosted.empty())
    sharedCluster();  // a faulty list must leave no empty library
  if (!LibraryFolder{folder}.exists() && !paths.empty() && std::ranges::all_of(paths, isMissing)) {
    for (const FileError& problem : findVideos(local).problems) report(problem.what());
    for (const std::string& name : hosted) report(name + ": there is no such file or folder");
    return {{}, true};
  }
  LibraryWriter writer(folder, options.if_locked, [&] { return basisFor(options.settings); });
  requireSettings(writer, options.settings);
  if (options.scatter) scatterLibrary(writer, *options.scatter);
  Recorder recorder(writer);
  Update update;
  std::vector<FileError> problems;
  FruitlessFolders fruitless(local);
  const WalkOptions walking = withKnownArchives(options.walk, writer.catalogue());
  const auto takePart = [&](Walk walk) {
    fruitless.note(walk);
    std::ranges::move(walk.problems, std::back_inserter(problems));
    std::vector<Arrival> files =
        findArrivals(std::exchange(walk.files, {}), options.walk.media, writer.catalogue(), options.pipes,
                     recorder, options.list_names ? &update.names : nullptr);
    takeIn(std::move(files), writer, recorder, options);
  };
  const size_t most_files = options.limits.memory / kMemoryPerFileInHand;
  findVideosInParts(local, walking, most_files, takePart);
  findVideosOnHosts(hosted, options.walk, most_files, takePart);
  fruitless.explain(options.walk, options.pipes);
  const std::set<std::string_view> named(paths.begin(), paths.end());
  for (const FileError& problem : problems)
    recorder.recordProblem(options.pipes.shown(problem), named.contains(problem.path()));
  recorder.commit();
  if (!options.quick) {
    fillIn(writer.catalogue().sketches(), writer, recorder, options);
    addMissingSound(writer, recorder, options.limits);
  }
  mergeSegments(writer, MergeEffort::kAfterRun);
  update.some_unreadable = recorder.someUnreadable();
  return update;
}

bool fillInSketches(LibraryWriter& writer, const std::vector<ContentId>& sketches,
                    const UpdateOptions& options) {
  if (sketches.empty()) return true;
  Recorder recorder(writer);
  fillIn(sketches, writer, recorder, options);
  mergeSegments(writer, MergeEffort::kAfterRun);
  return !recorder.someUnreadable();
}

}  // namespace micc
