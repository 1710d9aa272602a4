#include "libmicc/query/answer.h"

#include <algorithm>

#include "libmicc/features/feature_stream.h"
#include "libmicc/index/index_features.h"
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

// With nodes, queries wait until they have this many postings, about seven minutes of video. Starting a job
// then costs little beside it, and what comes back from a node is some hundred megabytes at most.
constexpr size_t kPostingsPerJob = 500'000;
// A slice of sound takes as much room as this many.
constexpr size_t kPostingsPerSlice = sizeof(Relief) / sizeof(Posting);

// A query on its way to the table, or the end of a name.
struct QueryInHand {
  Answer answer;
  std::optional<Query> query = {};
  bool ends_name = false;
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
  for (const FeaturesQuery& stream : inputs.features) streams.push_back(stream.path);
  return {vocabulary, streams.empty() ? DeviceOptions{Device::kCpu} : device,
          estimateDescriptors(streams, kSiftDimension)};
}

class Answerer {
 public:
  // `first` are the first inputs, by which a device is chosen. `cluster` may be null.
  Answerer(CurrentReferences& references, const QueryInputs& first, const AnswerOptions& options,
           Cluster* cluster, AnswerTable& table)
      : current_(references),
        options_(options),
        quantiser_(quantiserFor(first, references_.vocabulary, options.device)),
        cluster_(cluster),
        table_(table) {}

  // If `more_to_come`, the workers stay ready for it.
  void answer(QueryInputs inputs, bool more_to_come) {
    if (current_.refresh() || !searcher_) searcher_.emplace(references_.indexes, quantiser_, options_.search);
    answerFiles(inputs, more_to_come);
    for (FeaturesQuery& stream : inputs.features) answerFeatures(stream);
    answerJob();
  }

 private:
  void answerFiles(const QueryInputs& inputs, bool more_to_come) {
    // Web video takes about this many bytes for each feature that is extracted from it.
    constexpr uint64_t kVideoBytesPerFeature = 500;
    const int64_t files = std::ranges::count_if(inputs.files, &QueryFile::isFile);
    if (inputs.files.empty()) return;
    if (!decoder_) {
      uint64_t descriptors = 0;
      for (const QueryFile& input : inputs.files) descriptors += input.file.size / kVideoBytesPerFeature;
      descriptors /= std::clamp<int64_t>(files, 1, threadCount());
      decoder_.emplace(references_.vocabulary,
                       CoderSettings{references_.settings, options_.search.coding(), options_.device,
                                     descriptors, options_.search.by != SearchBy::kSound},
                       options_.limits);
    }
    if (more_to_come) decoder_->keepWorkers();
    if (cluster_) return decodeOnNodes(inputs);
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
    if (cluster_) {
      while (std::optional<QueryInHand> one = next()) addToJob(std::move(*one));
      return;
    }
    pipeline(
        next, [&](const QueryInHand& one) { return searched(one); },
        [&](const QueryInHand& one) { deliver(one); });
  }

  // What cannot be sent is tried here, where it fails with its true cause.
  void decodeOnNodes(const QueryInputs& inputs) {
    std::vector<std::string> paths;
    std::vector<bool> sent;
    for (const QueryFile& input : inputs.files) {
      sent.push_back(input.isFile() && canBeInput(input.file.path));
      if (sent.back()) paths.push_back(input.file.path);
    }
    NodeQueries queries(*cluster_, std::move(paths), references_, options_.search, options_.device.device,
                        options_.limits);
    for (size_t number = 0; number < sent.size(); ++number) {
      const QueryFile& input = inputs.files[number];
      addToJob(inHand(input, sent[number] ? queries.next() : decodeHere(input), inputs.pipes, options_));
    }
  }

  // What has no query and nothing to wait for goes straight to the table.
  void addToJob(QueryInHand one) {
    if (!one.query && job_.empty()) return deliver(one);
    if (one.query)
      job_postings_ += one.query->postings.count() + one.query->entry.thumbnail_times.size() +
                       kPostingsPerSlice * one.query->sound.reliefs.size();
    job_.push_back(std::move(one));
    if (job_postings_ >= kPostingsPerJob) answerJob();
  }

  void answerJob() {
    if (job_.empty()) return;
    std::vector<const Query*> queries;
    for (const QueryInHand& one : job_) {
      if (one.query) queries.push_back(&*one.query);
    }
    // Sound is looked up here.
    std::optional<NodeLookups> lookups;
    if (std::ranges::any_of(queries, [](const Query* query) { return query->entry.hasUsablePicture(); }))
      lookups.emplace(*cluster_, queries, searcher_.value().context(), references_.files);
    pipelineOver(
        job_, [&](const QueryInHand& one) { return searched(one, lookups ? &*lookups : nullptr); },
        [&](const QueryInHand& one) { deliver(one); });
    job_.clear();
    job_postings_ = 0;
  }

  // With its answer filled in, and without its query.
  QueryInHand searched(const QueryInHand& one, const NodeLookups* lookups = nullptr) const {
    QueryInHand done{one.answer, {}, one.ends_name};
    if (!one.query) return done;
    done.answer.read = true;
    addRows(*one.query, lookups ? lookups->sourceFor(*one.query) : nullptr, done.answer);
    // Sound that seems mere noise may still be found.
    if (!done.answer.has_copy) done.answer.lack = whyUnsearchable(one.query->entry, options_.search);
    return done;
  }

  void addRows(const Query& query, const NeighbourhoodSource& source, Answer& answer) const {
    std::vector<Row>& rows = answer.rows;
    int references = 0;
    const auto wanted = [&](VideoId video) { return !references_.paths(video, query.entry).empty(); };
    for (const Match& match : searcher_.value().search(query, wanted, source)) {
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
  Cluster* cluster_;
  std::vector<QueryInHand> job_;
  size_t job_postings_ = 0;
  AnswerTable& table_;
};

}  // namespace

AnswerCounts answerQueries(std::vector<std::string> names, std::optional<FileListReader> list,
                           CurrentReferences& references, const AnswerOptions& options, Output& output) {
  if (options.search.by == SearchBy::kSound && !references.get().settings.sound)
    throw UsageError("--by sound: the library was made with --no-sound");
  requireOnePipeFor(options.pipe_name, names);
  for (const std::string& file : references.get().files) {
    if (options.nodes.hasNodes() && (file == "-" || !canBeInput(file)))
      throw FileError(file, "with --nodes, an index must be a regular file");
  }
  const auto cluster = options.nodes.hasNodes() ? std::make_unique<Cluster>(options.nodes) : nullptr;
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
    if (!answerer) answerer.emplace(references, inputs, options, cluster.get(), table);
    answerer->answer(std::move(inputs), listening);
  }
  if (table.counts().answered > 0 || table.counts().unreadable == 0 || options.outcomes) table.flush();
  if (cluster) cluster->summarise();
  return table.counts();
}

}  // namespace micc
