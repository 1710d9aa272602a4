#include "libmicc/dups/nodes.h"

#include <numeric>

#include "libmicc/cluster/hosted_name.h"
#include "libmicc/cluster/task_kind.h"
#include "libmicc/index/shard.h"
#include "libmicc/io/parallel.h"
#include "libmicc/vocabulary/sent_vocabulary.h"

namespace micc {
namespace {

// With more, a task's last file would leave too many of them waiting.
constexpr int kCoresPerLookTask = 4;

struct LibrarySetting {
  SentVocabulary vocabulary;
  FeatureSettings features;
  std::vector<Shard> shards;
  SearchScope scope;
  WorkLimits limits;
};

struct OpenLibrary {
  OpenLibrary(const LibrarySetting& setting, TaskFiles& files)
      : vocabulary(setting.vocabulary.open(files)),
        searcher(openShards(setting.shards), quantiser, storedSearchOptions()) {}

  Vocabulary vocabulary;
  Quantiser quantiser{vocabulary, {Device::kCpu}, 0};
  Searcher searcher;
};

using FoundPairs = std::vector<Searcher::BothWays>;

void searchStoredHere(const LibrarySetting& setting, const std::vector<JoinQuery>& items, TaskFiles& files,
                      const Results<FoundPairs>& give) {
  std::vector<size_t> order(items.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](size_t item) { return items[item].video; });
  std::vector<JoinQuery> queries;
  queries.reserve(items.size());
  for (const size_t item : order) queries.push_back(items[item]);
  const OpenLibrary library(setting, files);
  const StoredSearch stored(library.searcher, setting.scope, queries, setting.limits);
  stored.search(0, queries.size(),
                [&](size_t number, FoundPairs found) { give(order[number], std::move(found)); });
}
constexpr TaskKind<LibrarySetting, JoinQuery, FoundPairs> kSearchStored{"search-stored", searchStoredHere};

void searchFilesHere(const LibrarySetting& setting, const std::vector<FileSearch>& searches, TaskFiles& files,
                     const Results<FileMatches>& give) {
  const OpenLibrary library(setting, files);
  FileSearcher searcher(library.searcher, setting.scope, library.vocabulary, setting.features,
                        setting.limits);
  for (size_t item = 0; FileMatches & found : searcher.search(searches, files))
    give(item++, std::move(found));
}
constexpr TaskKind<LibrarySetting, FileSearch, FileMatches> kSearchFiles{"search-files", searchFilesHere};

void comparePhotosHere(const LibrarySetting& setting, const std::vector<PhotoPair>& items, TaskFiles& files,
                       const Results<Searcher::BothWays>& give) {
  std::vector<PhotoPair> pairs = items;
  comparePhotos(pairs, Collection(openShards(setting.shards)), setting.limits, files);
  for (size_t item = 0; const PhotoPair& pair : pairs) give(item++, pair.found);
}
constexpr TaskKind<LibrarySetting, PhotoPair, Searcher::BothWays> kComparePhotos{"compare-photos",
                                                                                 comparePhotosHere};

struct ProofSetting {
  WorkLimits limits;
  int lanes = 1;
};

struct ProofResult {
  std::string answer;
  std::optional<FileFault> fault;
  ProofOutcome::Blame blame = ProofOutcome::Blame::kPassing;
};

// An item is a ProofJob.
void proveHere(const ProofSetting& setting, const std::vector<std::string>& items, TaskFiles& files,
               const Results<ProofResult>& give) {
  ProofPlan plan{{}, {}, std::min(setting.lanes, threadCount())};
  std::vector<size_t> numbers;
  for (size_t item = 0; item < items.size(); ++item) {
    proto::ProofJob job;
    job.ParseFromString(items[item]);
    try {
      job.set_kept(files.pathOf(job.kept()));
      for (proto::ProofJob::Copy& copy : *job.mutable_copies()) copy.set_path(files.pathOf(copy.path()));
      plan.jobs.push_back(job);
      numbers.push_back(item);
    } catch (const FileError& error) {
      give(item, {"", FileFault::of(error)});
    }
  }
  proveInWorkers(plan, setting.limits, [&](size_t number, const ProofOutcome& outcome) {
    give(numbers[number],
         {outcome.answer.SerializeAsString(),
          outcome.fault ? std::optional(FileFault::of(files.renamed(*outcome.fault))) : std::nullopt,
          outcome.blame});
  });
}
constexpr TaskKind<ProofSetting, std::string, ProofResult> kProve{"prove", proveHere};

// Any node that has one of the files may fetch the others. The kept files of all groups may be on one.
ItemNeeds needsOf(const std::vector<std::string>& paths) {
  ItemNeeds needs{paths[0]};
  for (const std::string& path : paths) {
    if (path.empty()) continue;
    needs.files.push_back(path);
    const std::optional<HostedName> hosted = splitHostedName(path);
    if (!hosted) continue;
    needs.bytes += stampOf(path).value_or(FileStamp()).size;
    needs.hosts.push_back(hosted->host);
  }
  return needs;
}

}  // namespace

struct NodeComparer::State {
  LibrarySetting setting;

  TaskOptions options(int cores_per_task, int splits = 0) const {
    return {setting.vocabulary.files(), cores_per_task, splits};
  }
};

NodeComparer::NodeComparer(const Library& library, const SearchScope& scope, const WorkLimits& limits)
    : state_(new State{{SentVocabulary::of(library.vocabulary()), library.settings(),
                        shareIndexes(library.segments(), kMaxNodes), scope, limits}}) {}

NodeComparer::~NodeComparer() = default;

int NodeComparer::cores() const {
  Cluster& cluster = sharedCluster();
  int cores = 0;
  for (size_t node = 0; node < cluster.size(); ++node)
    cores += cluster.node(node).isLive() ? cluster.node(node).cores() : 0;
  return std::max(1, cores);
}

std::vector<FoundPairs> NodeComparer::searchStored(std::span<const JoinQuery> queries,
                                                   const Collection& collection) const {
  // What a keyframe takes in a segment.
  constexpr int64_t kBytesPerKeyframe = 5000;
  // Each task makes a pass over the lists, so there are few, and they take all of a node's cores.
  constexpr int kTasksPerNode = 3;
  std::vector<ItemNeeds> needs;
  needs.reserve(queries.size());
  for (const JoinQuery& query : queries) {
    const StoredFile& file = state_->setting.shards[query.video.index].file;
    needs.push_back({file.name,
                     {},
                     kBytesPerKeyframe * collection.keyframeCount(query.video),
                     file.path.empty() ? file.hosts : std::vector<std::string>()});
  }
  std::vector<FoundPairs> found(queries.size());
  kSearchStored.spread(
      state_->setting, {queries.begin(), queries.end()}, needs,
      state_->options(INT32_MAX, kTasksPerNode * static_cast<int>(sharedCluster().live().count())),
      [&](size_t item, FoundPairs pairs) { found[item] = std::move(pairs); });
  return found;
}

std::vector<FileMatches> NodeComparer::searchFiles(const std::vector<FileSearch>& searches) const {
  std::vector<ItemNeeds> needs;
  needs.reserve(searches.size());
  for (const FileSearch& search : searches) needs.push_back(needsOf({search.path}));
  std::vector<FileMatches> found(searches.size());
  kSearchFiles.spread(state_->setting, searches, needs, state_->options(kCoresPerLookTask),
                      [&](size_t item, FileMatches matches) { found[item] = std::move(matches); });
  return found;
}

void NodeComparer::comparePhotos(std::vector<PhotoPair>& pairs) const {
  std::vector<ItemNeeds> needs;
  needs.reserve(pairs.size());
  for (const PhotoPair& pair : pairs) needs.push_back(needsOf({pair.query_path, pair.reference_path}));
  kComparePhotos.spread(state_->setting, pairs, needs, state_->options(kCoresPerLookTask),
                        [&](size_t item, Searcher::BothWays found) { pairs[item].found = std::move(found); });
}

void proveOnNodes(const ProofPlan& plan, const WorkLimits& limits,
                  const std::function<void(size_t, const ProofOutcome&)>& take) {
  std::vector<std::string> jobs;
  std::vector<ItemNeeds> needs;
  for (const proto::ProofJob& job : plan.jobs) {
    jobs.push_back(job.SerializeAsString());
    std::vector<std::string> paths = {job.kept()};
    for (const proto::ProofJob::Copy& copy : job.copies()) paths.push_back(copy.path());
    needs.push_back(needsOf(paths));
  }
  kProve.spread({limits, plan.lanes}, jobs, needs, {.cores_per_task = kCoresPerProofTask},
                [&](size_t item, const ProofResult& result) {
                  ProofOutcome outcome{.blame = result.blame};
                  outcome.answer.ParseFromString(result.answer);
                  if (result.fault) outcome.fault = result.fault->error();
                  take(item, outcome);
                });
}

Procedures duplicateProcedures() {
  return {kSearchStored.served(), kSearchFiles.served(), kComparePhotos.served(), kProve.served()};
}

}  // namespace micc
