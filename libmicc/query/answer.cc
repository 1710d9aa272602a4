#include "libmicc/query/answer.h"

#include <algorithm>
#include <filesystem>

#include "libmicc/features/feature_stream.h"
#include "libmicc/index/index_features.h"
#include "libmicc/io/parallel.h"
#include "libmicc/io/progress.h"
#include "libmicc/io/records.h"
#include "libmicc/library/fruitless_folders.h"
#include "libmicc/query/match_table.h"
#include "libmicc/query/nodes.h"
#include "libmicc/search/searcher.h"
#include "libmicc/video/walk.h"
#include "libmicc/vocabulary/batches.h"

namespace micc {
namespace {

using Row = std::vector<Cell>;

bool isFeaturesInput(const std::string& path) {
  std::error_code unknown;
  if (path == "-" || path.starts_with("/dev/fd/") || path == "/dev/stdin") return true;
  if (!std::filesystem::is_regular_file(path, unknown)) return false;
  std::string start(kMagic.size(), '\0');
  try {
    Input(path).read(start);
  } catch (const FileError&) {
    return false;  // decoding will meet the same fault, and report it
  }
  return start == kMagic;
}

// With nodes, queries wait until they have this many postings, about seven minutes of video. Starting a job
// then costs little beside it, and what comes back from a node is some hundred megabytes at most.
constexpr size_t kPostingsPerJob = 500'000;

// A folder may hold all sorts of files, so only a named one is at fault for being no video.
DecodedQuery excused(DecodedQuery decoded, const FoundFile& file) {
  if (decoded.not_video && !file.named) decoded.error.reset();
  return decoded;
}

// Which references are a query's own depends on its name, so each name of a file is a query.
Walk withEachName(Walk walk) {
  for (FoundFile& file : std::exchange(walk.files, {})) {
    const std::vector<std::string> names = std::exchange(file.other_names, {});
    walk.files.push_back(file);
    for (const std::string& name : names) walk.files.emplace_back(file).path = name;
  }
  return walk;
}

struct Answer {
  std::optional<VideoEntry> entry;  // nullopt if the query could not be read
  std::vector<Row> rows;
  std::optional<FileError> error;
};

class Answerer {
 public:
  // `cluster` may be null.
  Answerer(const References& references, const Quantiser& quantiser, const SearchOptions& options,
           Cluster* cluster, TableWriter& table)
      : references_(references),
        searcher_(references.indexes, quantiser, options),
        cluster_(cluster),
        table_(table) {}

  void answerFiles(const Walk& walk, const DeviceOptions& device, const WorkLimits& limits) {
    for (const FileError& problem : walk.problems) deliver({std::nullopt, {}, problem});
    if (walk.files.empty()) return;
    // Web video takes about this many bytes for each feature that is extracted from it.
    constexpr uint64_t kVideoBytesPerFeature = 500;
    uint64_t descriptors = 0;
    for (const FoundFile& file : walk.files) descriptors += file.size / kVideoBytesPerFeature;
    descriptors /= std::min<size_t>(threadCount(), walk.files.size());
    QueryDecoder decoder(references_.vocabulary,
                         {references_.settings, options_.coding(), device, descriptors}, limits);
    if (cluster_) return decodeOnNodes(walk.files, decoder, device.device, limits);
    Progress progress("videos", static_cast<double>(walk.files.size()));
    decoder.pipelineOver(
        walk.files, [&](const FoundFile& file) { return answerTo(excused(decoder.decode(file.path), file)); },
        [&](const Answer& answer) {
          deliver(answer);
          progress.advance();
        });
  }

  void answerFeatures(FeatureReader& reader) {
    requireComparable(reader.name(), reader.settings(), references_.settings);
    const auto next = [&]() -> std::optional<DecodedQuery> {
      std::optional<std::string> path = reader.nextVideo();
      if (!path) return std::nullopt;
      requireComparable(reader.name(), reader.settings(), references_.settings);
      QueryBuilder builder(quantiser_, reader.settings().keyframes.interval, options_.coding());
      while (std::optional<FrameFeatures> frame = reader.nextFrame()) builder.add(std::move(*frame));
      // The stage that decoded the videos has reported any damage.
      return DecodedQuery{builder.finish(std::move(*path), reader.facts())};
    };
    if (cluster_) {
      while (std::optional<DecodedQuery> decoded = next()) addToJob(std::move(*decoded));
      return;
    }
    pipeline(
        next, [&](const DecodedQuery& decoded) { return answerTo(decoded); },
        [&](const Answer& answer) { deliver(answer); });
  }

  AnswerCounts finish() {
    answerJob();
    return counts_;
  }

 private:
  // What cannot be sent is tried here, where it fails with its true cause.
  void decodeOnNodes(const std::vector<FoundFile>& files, QueryDecoder& here, Device device,
                     const WorkLimits& limits) {
    std::vector<std::string> paths;
    std::vector<bool> sent;
    for (const FoundFile& file : files) {
      sent.push_back(canBeInput(file.path));
      if (sent.back()) paths.push_back(file.path);
    }
    NodeQueries queries(*cluster_, std::move(paths), references_, options_, device, limits);
    for (size_t number = 0; number < files.size(); ++number) {
      const FoundFile& file = files[number];
      addToJob(excused(sent[number] ? queries.next() : here.decode(file.path), file));
    }
  }

  void addToJob(DecodedQuery decoded) {
    if (decoded.query)
      job_postings_ += decoded.query->postings.count() + decoded.query->entry.thumbnail_times.size();
    job_.push_back(std::move(decoded));
    if (job_postings_ >= kPostingsPerJob) answerJob();
  }

  void answerJob() {
    if (job_.empty()) return;
    std::vector<const Query*> queries;
    for (const DecodedQuery& decoded : job_) {
      if (decoded.query) queries.push_back(&*decoded.query);
    }
    const NodeLookups lookups(*cluster_, queries, searcher_.context(), references_.files);
    pipelineOver(
        job_, [&](const DecodedQuery& decoded) { return answerTo(decoded, &lookups); },
        [&](const Answer& answer) { deliver(answer); });
    job_.clear();
    job_postings_ = 0;
  }

  Answer answerTo(const DecodedQuery& decoded, const NodeLookups* lookups = nullptr) const {
    if (!decoded.query) return {std::nullopt, {}, decoded.error};
    const NeighbourhoodSource source = lookups ? lookups->sourceFor(*decoded.query) : nullptr;
    return {decoded.query->entry, rowsFor(*decoded.query, source), decoded.error};
  }

  std::vector<Row> rowsFor(const Query& query, const NeighbourhoodSource& source) const {
    const std::string& path = query.entry.path;
    std::vector<Row> rows;
    int references = 0;
    const auto wanted = [&](VideoId video) { return !references_.paths(video, query.entry).empty(); };
    for (const Match& match : searcher_.search(query, wanted, source)) {
      for (const std::string& reference : references_.paths(match.reference, query.entry)) {
        if (options_.top > 0 && ++references > options_.top) break;
        for (const Stretch& stretch : match.stretches)
          rows.push_back(matchRow(path, reference, match, stretch));
      }
    }
    std::stable_sort(rows.begin(), rows.end(), [](const Row& a, const Row& b) {
      const double first = std::get<Decimal>(a[2]).value;
      const double second = std::get<Decimal>(b[2]).value;
      return first != second ? first > second : std::get<std::string>(a[1]) < std::get<std::string>(b[1]);
    });
    return rows;
  }

  void deliver(const Answer& answer) {
    if (answer.error) {
      report(answer.error->what());
      ++counts_.unreadable;
    }
    if (!answer.entry) return;
    ++counts_.answered;
    reportUnusablePicture(*answer.entry);
    for (const Row& row : answer.rows) table_.row(row);
    if (!answer.rows.empty()) table_.flush();
  }

  const References& references_;
  Searcher searcher_;
  const Quantiser& quantiser_ = searcher_.context().quantiser;
  const SearchOptions& options_ = searcher_.context().options;
  Cluster* cluster_;
  std::vector<DecodedQuery> job_;
  size_t job_postings_ = 0;
  TableWriter& table_;
  AnswerCounts counts_;
};

}  // namespace

AnswerCounts answerQueries(const std::vector<std::string>& paths, const Media& taken,
                           const References& references, const SearchOptions& options,
                           const DeviceOptions& device, const WorkLimits& limits, const ClusterOptions& nodes,
                           TableFormat format, Output& output) {
  std::vector<std::string> streams;
  std::vector<std::string> media;
  for (const std::string& path : paths) (isFeaturesInput(path) ? streams : media).push_back(path);
  const Walk walk = withEachName(findVideos(media, {taken}));
  FruitlessFolders fruitless(media);
  fruitless.note(walk);
  fruitless.explain({taken});

  // Only features streams are quantised in this process.
  const Quantiser quantiser(references.vocabulary, streams.empty() ? DeviceOptions{Device::kCpu} : device,
                            estimateDescriptors(streams, kSiftDimension));

  for (const std::string& file : references.files) {
    if (nodes.hasNodes() && (file == "-" || !canBeInput(file)))
      throw FileError(file, "with --nodes, an index must be a regular file");
  }
  const auto cluster = nodes.hasNodes() ? std::make_unique<Cluster>(nodes) : nullptr;
  TableWriter table(output, format, matchColumns());
  Answerer answerer(references, quantiser, options, cluster.get(), table);
  answerer.answerFiles(walk, device, limits);
  for (const std::string& path : streams) {
    FeatureReader reader(path);
    answerer.answerFeatures(reader);
  }
  const AnswerCounts counts = answerer.finish();
  table.finish();
  if (cluster) cluster->summarise();
  return counts;
}

}  // namespace micc
