#include "libmicc/query/answer.h"

#include <algorithm>
#include <utility>

#include "libmicc/cluster/hosted_name.h"
#include "libmicc/cluster/job.h"
#include "libmicc/cluster/task_kind.h"
#include "libmicc/features/feature_stream.h"
#include "libmicc/index/index_features.h"
#include "libmicc/index/shard.h"
#include "libmicc/io/parallel.h"
#include "libmicc/io/progress.h"
#include "libmicc/query/inputs.h"
#include "libmicc/query/match_table.h"
#include "libmicc/query/nodes.h"
#include "libmicc/search/searcher.h"
#include "libmicc/vocabulary/batches.h"

namespace micc {
namespace {

using Row = std::vector<Cell>;

// A query on its way to the table, or the end of a name.
struct QueryInHand {
  Answer answer;
  std::optional<Query> query = {};
  bool ends_name = false;
  std::optional<std::vector<Match>> matches = {};  // if a node has searched for it
};

struct SentQuery {
  std::function<QueryInHand(DecodedQuery)> takeBack;
  std::vector<QueryInHand> followers = {};  // they have no query, and wait for their turn
};

QueryInHand inHand(const QueryFile& input, DecodedQuery decoded, const PipeCopies& pipes,
                   const AnswerOptions& options) {
  if (decoded.query && decoded.query->entry.facts.isSoundAlone() && !input.file.named &&
      !options.walk.media.sound)
    decoded = {};
  if (decoded.query && !decoded.error && options.search.seeksSoundOf(decoded.query->entry) &&
      !decoded.query->entry.sound.damage.empty())
    decoded.error.emplace(input.file.path, decoded.query->entry.sound.damage);
  // A folder may hold all sorts of files, so only a named one is at fault for being no video.
  if (decoded.not_video && !input.file.named) decoded.error.reset();
  const std::optional<FileError>& error = input.problem ? input.problem : decoded.error;
  return {{.name = pipes.shown(input.file.path), .fault = error ? error->cause() : ""},
          std::move(decoded.query),
          input.ends_name};
}

// Only features streams are quantised in this process.
Quantiser quantiserFor(const QueryInputs& inputs, const Vocabulary& vocabulary, const DeviceOptions& device) {
  std::vector<std::string> streams;
  streams.reserve(inputs.features.size());
  for (const FeaturesQuery& stream : inputs.features) streams.push_back(stream.path);
  return {vocabulary, streams.empty() ? DeviceOptions{Device::kCpu} : device,
          estimateDescriptors(streams, kSiftDimension)};
}

class Answerer {
 public:
  // `first` are the first inputs, by which a device is chosen.
  Answerer(CurrentReferences& references, const QueryInputs& first, const AnswerOptions& options,
           AnswerTable& table)
      : current_(references),
        options_(options),
        quantiser_(quantiserFor(first, references_.vocabulary, options.device)),
        table_(table) {}

  // If `more_to_come`, the workers stay ready for it.
  void answer(QueryInputs inputs, bool more_to_come) {
    const bool any_hosted = std::ranges::any_of(
        inputs.files, [](const QueryFile& input) { return splitHostedName(input.file.path).has_value(); });
    if (current_.refresh() || !(nodes_ || (searcher_ && !any_hosted))) {
      searcher_.reset();
      nodes_.reset();
      if (options_.nodes.hasNodes() || any_hosted || anyRemote(references_.indexes)) {
        nodes_.emplace(references_, coderSettings(0), options_.search, options_.limits);
      } else {
        searcher_.emplace(references_.indexes, quantiser_, options_.search);
      }
    }
    answerFiles(inputs, more_to_come);
    for (FeaturesQuery& stream : inputs.features) answerFeatures(stream);
    answerJob();
  }

 private:
  CoderSettings coderSettings(uint64_t descriptors) const {
    return {references_.settings, options_.search.coding(), options_.device, descriptors,
            options_.search.by != SearchBy::kSound};
  }

  void answerFiles(const QueryInputs& inputs, bool more_to_come) {
    // Web video takes about this many bytes for each feature that is extracted from it.
    constexpr uint64_t kVideoBytesPerFeature = 500;
    const int64_t files = std::ranges::count_if(inputs.files, &QueryFile::isFile);
    if (inputs.files.empty()) return;
    if (!decoder_) {
      uint64_t descriptors = 0;
      for (const QueryFile& input : inputs.files) descriptors += input.file.size / kVideoBytesPerFeature;
      descriptors /= std::clamp<int64_t>(files, 1, threadCount());
      decoder_.emplace(references_.vocabulary, coderSettings(descriptors), options_.limits);
    }
    if (more_to_come) decoder_->keepWorkers();
    if (nodes_) return answerOnNodes(inputs);
    // The end of a name travels with the file before it, so that a lone file has all the cores.
    std::vector<std::span<const QueryFile>> items;
    for (auto begin = inputs.files.begin(); begin != inputs.files.end();) {
      const auto end = std::find_if(begin + 1, inputs.files.end(), std::mem_fn(&QueryFile::isFile));
      items.emplace_back(std::exchange(begin, end), end);
    }
    Progress progress("videos", static_cast<double>(files));
    decoder_->pipelineOver(
        items,
        [&](std::span<const QueryFile> item) {
          std::vector<QueryInHand> answered;
          for (const QueryFile& input : item)
            answered.push_back(searched(inHand(input, decodeHere(input), inputs.pipes, options_)));
          return answered;
        },
        [&](const std::vector<QueryInHand>& answered) {
          for (const QueryInHand& one : answered) deliver(one);
          progress.advance();
        });
  }

  DecodedQuery decodeHere(const QueryFile& input) {
    return input.isFile() ? decoder_.value().decode(input.file.path) : DecodedQuery();
  }

  void answerFeatures(FeaturesQuery& stream) {
    const bool renamed = stream.pipe && !options_.pipe_name.empty();
    const std::string name = renamed ? options_.pipe_name : stream.path;
    const std::string source = stream.pipe ? stream.pipe->name() : stream.path;
    try {
      FeatureReader reader(stream.pipe ? std::move(*stream.pipe) : Input(stream.path));
      answerVideosOf(reader);
    } catch (const FileError& error) {
      if (!options_.outcomes || error.path() != source) throw;
      addToJob({{.name = name, .fault = error.cause()}});
    }
    addToJob({{name}, {}, true});
  }

  void answerVideosOf(FeatureReader& reader) {
    requireComparable(reader.name(), reader.settings(), references_.settings);
    const auto next = [&]() -> std::optional<QueryInHand> {
      const std::optional<std::string> path = reader.nextVideo();
      if (!path) return std::nullopt;
      requireComparable(reader.name(), reader.settings(), references_.settings);
      QueryBuilder builder(quantiser_, reader.settings().keyframes.interval, options_.search.coding());
      while (std::optional<FrameFeatures> frame = reader.nextFrame()) builder.add(std::move(*frame));
      // The stage that decoded the videos has reported any damage.
      return QueryInHand{{*path}, builder.finish(*path, reader.facts())};
    };
    if (nodes_) {
      while (std::optional<QueryInHand> one = next()) addToJob(std::move(*one));
      return;
    }
    pipeline(
        next, [&](const QueryInHand& one) { return searched(one); },
        [&](const QueryInHand& one) { deliver(one); });
  }

  // What cannot be sent is decoded here, or fails with its true cause.
  void answerOnNodes(const QueryInputs& inputs) {
    for (const QueryFile& input : inputs.files) {
      if (!input.isFile() || !canBeSent(input.file.path)) {
        addToJob(inHand(input, decodeHere(input), inputs.pipes, options_));
        continue;
      }
      nodes_.value().add(input.file.path, input.file.size);
      job_.push_back(
          {[&](DecodedQuery decoded) { return inHand(input, std::move(decoded), inputs.pipes, options_); }});
    }
  }

  // What has no query and nothing to wait for goes straight to the table.
  void addToJob(QueryInHand one) {
    if (!one.query) return job_.empty() ? deliver(one) : job_.back().followers.push_back(std::move(one));
    nodes_.value().add({std::move(one.query)});
    job_.push_back({[answer = one.answer](DecodedQuery decoded) {
      return QueryInHand{answer, std::move(decoded.query)};
    }});
    if (nodes_.value().isFull()) answerJob();
  }

  void answerJob() {
    if (job_.empty()) return;
    nodes_.value().run([&](size_t number, DecodedQuery decoded, std::vector<Match> matches) {
      QueryInHand one = job_[number].takeBack(std::move(decoded));
      one.matches = std::move(matches);
      deliver(searched(one));
      for (const QueryInHand& follower : job_[number].followers) deliver(follower);
    });
    job_.clear();
  }

  // With its answer filled in, and without its query.
  QueryInHand searched(const QueryInHand& one) const {
    QueryInHand done{one.answer, {}, one.ends_name};
    if (!one.query) return done;
    done.answer.read = true;
    const auto wanted = [&](VideoId video) { return !references_.paths(video, one.query->entry).empty(); };
    addRows(*one.query, one.matches ? *one.matches : searcher_.value().search(*one.query, wanted),
            done.answer);
    // Sound that seems mere noise may still be found.
    if (!done.answer.has_copy) done.answer.lack = whyUnsearchable(one.query->entry, options_.search);
    return done;
  }

  void addRows(const Query& query, const std::vector<Match>& matches, Answer& answer) const {
    std::vector<Row>& rows = answer.rows;
    int references = 0;
    for (const Match& match : matches) {
      for (const std::string& reference : references_.paths(match.reference, query.entry)) {
        if (options_.search.top > 0 && ++references > options_.search.top) break;
        answer.has_copy |= isCopy(match.kind);
        const std::string label = references_.label(match.reference, reference);
        for (const Stretch& stretch : match.stretches)
          rows.push_back(matchRow(answer.name, reference, match, stretch, label));
      }
    }
    std::stable_sort(rows.begin(), rows.end(), [](const Row& a, const Row& b) {
      const double first = std::get<Decimal>(a[2]).value;
      const double second = std::get<Decimal>(b[2]).value;
      return first != second ? first > second : std::get<std::string>(a[1]) < std::get<std::string>(b[1]);
    });
  }

  void deliver(const QueryInHand& one) {
    one.ends_name ? table_.endName(one.answer.name) : table_.add(one.answer);
  }

  CurrentReferences& current_;
  const References& references_ = current_.get();
  const AnswerOptions& options_;
  const Quantiser quantiser_;
  std::optional<Searcher> searcher_;
  std::optional<QueryDecoder> decoder_;
  std::optional<NodeSearch> nodes_;  // in place of the searcher
  std::vector<SentQuery> job_;
  AnswerTable& table_;
};

}  // namespace

AnswerCounts answerQueries(std::vector<std::string> names, std::optional<FileListReader> list,
                           CurrentReferences& references, const AnswerOptions& options, Output& output) {
  if (options.search.by == SearchBy::kSound && !references.get().settings.sound)
    throw UsageError("--by sound: the library was made with --no-sound");
  requireOnePipeFor(options.pipe_name, names);
  for (const Index& index : references.get().indexes) {
    if (options.nodes.hasNodes() && !index.remote() && !canBeInput(index.name()))
      throw FileError(index.name(), "with --nodes, an index must be a regular file");
  }
  AnswerTable table(output, options.format, matchColumns(), options.outcomes);
  const bool listening = list && list->isPipe();
  const Repeats left_out = options.outcomes ? Repeats::kNone : listening ? Repeats::kWalked : Repeats::kAll;
  QueryFinder finder(options.walk, options.pipe_name);
  std::optional<Answerer> answerer;
  for (;; names.clear()) {
    if (listening) table.flush();
    if (list && (names.empty() || !listening)) std::ranges::move(list->next(), std::back_inserter(names));
    if (names.empty()) break;
    QueryInputs inputs = finder.find(names, left_out);
    if (!answerer) answerer.emplace(references, inputs, options, table);
    answerer->answer(std::move(inputs), listening);
  }
  if (table.counts().answered > 0 || table.counts().unreadable == 0 || options.outcomes) table.flush();
  summariseSharedCluster();
  return table.counts();
}

}  // namespace micc
