#include "libmicc/query/nodes.h"

#include <algorithm>
#include <filesystem>
#include <map>
#include <utility>

#include "libmicc/cluster/cluster.h"
#include "libmicc/cluster/hosted_name.h"
#include "libmicc/cluster/task_kind.h"
#include "libmicc/index/shard.h"
#include "libmicc/search/searcher.h"
#include "libmicc/video/decoder_choice.h"
#include "libmicc/vocabulary/sent_vocabulary.h"

namespace micc {
namespace {

struct QuerySetting {
  SentVocabulary vocabulary;
  CoderSettings coder;
  SearchOptions options;
  WorkLimits limits;
  std::vector<Shard> shards = {};
  std::vector<VideoId> unreported = {};
  DecoderChoice decoder = chosenDecoder();
};

struct QueryItem {
  std::string name;
  std::string pieces;  // a file from writeQuery(), if the driver has decoded it
  HiddenVideos hidden;
};

struct QueryResult {
  std::optional<VideoEntry> entry = {};
  std::optional<FileFault> error = {};
  bool not_video = false;
  std::vector<Match> matches = {};
};

DecodedQuery decodeItem(const QueryItem& item, QueryDecoder& decoder, TaskFiles& files) {
  if (!item.pieces.empty()) {
    RecordReader reader(files.pathOf(item.pieces), proto::KIND_CLUSTER);
    return readQuery(item.name, [&](Message& piece) { return reader.next(piece); }).value();
  }
  std::string path;
  try {
    path = files.pathOf(item.name);
  } catch (const FileError& error) {
    return {.error = error};
  }
  return decoder.decode(path);
}

void answerItems(const QuerySetting& setting, const std::vector<QueryItem>& items, TaskFiles& files,
                 const Results<QueryResult>& give) {
  const Vocabulary vocabulary = setting.vocabulary.open(files);
  const Quantiser quantiser(vocabulary, {Device::kCpu}, 0);
  const Searcher searcher(openShards(setting.shards), quantiser, setting.options);
  chooseDecoder(setting.decoder);
  QueryDecoder decoder(vocabulary, setting.coder, setting.limits);
  size_t next = 0;
  decoder.pipelineOver(
      items,
      [&](const QueryItem& item) {
        DecodedQuery decoded = decodeItem(item, decoder, files);
        QueryResult result{.not_video = decoded.not_video};
        if (decoded.error)
          result.error = FileFault{item.name, decoded.error->cause(), decoded.error->systemCode()};
        if (!decoded.query) return result;
        const VideoEntry& entry = decoded.query->entry;
        result.matches = searcher.search(*decoded.query, [&](VideoId video) {
          return !std::ranges::binary_search(setting.unreported, video) &&
                 std::ranges::count(item.hidden.videos, video) == 0 &&
                 (std::ranges::count(item.hidden.namesakes, video) == 0 ||
                  !haveSameMeasures(searcher.context().collection.entry(video).facts, entry.facts));
        });
        result.entry = entry;
        result.entry->path = item.name;
        return result;
      },
      [&](const QueryResult& result) { give(next++, result); });
}
constexpr TaskKind<QuerySetting, QueryItem, QueryResult> kAnswer{"query", answerItems};

}  // namespace

struct NodeSearch::State {
  const References& references;
  QuerySetting setting;
  std::vector<QueryItem> items = {};
  std::vector<ItemNeeds> needs = {};
  uint64_t waiting_bytes = 0;
};

NodeSearch::NodeSearch(const References& references, const CoderSettings& coder, const SearchOptions& options,
                       const WorkLimits& limits)
    : state_(new State{references,
                       {SentVocabulary::of(references.vocabulary), coder, options, limits,
                        shareIndexes(references.indexes), references.unreported()}}) {}

NodeSearch::~NodeSearch() = default;

void NodeSearch::add(const std::string& path, int64_t size) {
  state_->items.push_back({path, "", state_->references.hiddenFrom(path)});
  state_->needs.push_back({path, {path}, splitHostedName(path) ? size : 0});
}

void NodeSearch::add(const DecodedQuery& decoded) {
  const std::string& name = decoded.query.value().entry.path;
  const std::string pieces = sharedCluster().work().newPath();
  writeWorkFile(pieces, [&](Output& output) {
    RecordWriter writer(output, proto::KIND_CLUSTER, proto::VideoPiece());
    writeQuery(decoded, [&](const Message& piece) { writer.write(piece); });
    writer.finish();
  });
  state_->waiting_bytes += std::filesystem::file_size(pieces);
  state_->items.push_back({name, pieces, state_->references.hiddenFrom(name)});
  state_->needs.push_back({.name = name, .files = {pieces}, .passing = true});
}

bool NodeSearch::isFull() const {
  // About two hours of video. Starting a job costs little beside that.
  constexpr uint64_t kMostWaitingBytes = uint64_t{256} << 20;
  return state_->waiting_bytes >= kMostWaitingBytes;
}

void NodeSearch::run(const Take& take) {
  // With more, a task's last query would leave too many of them waiting.
  constexpr int kCoresPerTask = 4;
  const std::vector<QueryItem> items = std::exchange(state_->items, {});
  state_->waiting_bytes = 0;
  std::map<size_t, QueryResult> early;
  size_t next = 0;
  const auto takeInOrder = [&](size_t item, QueryResult arrived) {
    early.emplace(item, std::move(arrived));
    for (; early.contains(next); ++next) {
      QueryResult result = std::move(early.extract(next).mapped());
      if (!items[next].pieces.empty()) std::filesystem::remove(items[next].pieces);
      DecodedQuery decoded{.not_video = result.not_video};
      if (result.entry) decoded.query = Query{std::move(*result.entry)};
      if (result.error) decoded.error = result.error->error();
      take(next, std::move(decoded), std::move(result.matches));
    }
  };
  kAnswer.spread(state_->setting, items, std::exchange(state_->needs, {}),
                 {.files = state_->setting.vocabulary.files(), .cores_per_task = kCoresPerTask}, takeInOrder);
}

Procedures queryProcedures() { return {kAnswer.served()}; }

}  // namespace micc
