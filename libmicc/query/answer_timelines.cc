#include "libmicc/query/answer_timelines.h"

#include <algorithm>
#include <map>

#include "libmicc/index/index_features.h"
#include "libmicc/io/progress.h"
#include "libmicc/query/cut_list.h"
#include "libmicc/query/decode.h"
#include "libmicc/query/inputs.h"
#include "libmicc/query/match_table.h"
#include "libmicc/query/shot_search.h"
#include "libmicc/search/rows.h"

namespace micc {
namespace {

CoderSettings shotCoding(const References& references, const AnswerOptions& options) {
  CoderSettings settings{references.settings, options.search.coding(), options.device};
  double& interval = settings.features.keyframes.interval;
  interval = std::min(interval, kShotKeyframeInterval);
  return settings;
}

SearchOptions forShots(SearchOptions options) {
  options.by = SearchBy::kPicture;
  // Near misses get a second look.
  constexpr int kRankedSources = 8;
  options.top = kRankedSources;
  return options;
}

// Its columns for a source are empty.
std::vector<Cell> gapRow(const std::string& query, Span gap) {
  std::vector<Cell> row;
  for (const std::string& column : matchColumns()) {
    row.push_back(column == "query"         ? Cell(query)
                  : column == "kind"        ? Cell("gap")
                  : column == "query_start" ? Cell(Decimal{gap.start, 2})
                  : column == "query_end"   ? Cell(Decimal{gap.end, 2})
                                            : Cell());
  }
  return row;
}

class TimelineMaker {
 public:
  TimelineMaker(const References& references, const AnswerOptions& options)
      : references_(references),
        quantiser_(references.vocabulary, {Device::kCpu}, 0),
        searcher_(references.indexes, quantiser_, forShots(options.search)),
        decoder_(references.vocabulary, shotCoding(references, options), options.limits) {}

  struct Timeline {
    Answer answer;
    std::vector<TimelineRow> rows = {};
    double frame_rate = 0;
  };

  Timeline make(const QueryFile& input, const std::string& name) {
    Timeline timeline{{.name = name}};
    std::vector<FrameChange> changes;
    const DecodedQuery decoded =
        input.problem ? DecodedQuery{.error = input.problem} : decoder_.decode(input.file.path, changes);
    // A folder may hold all sorts of files.
    if (decoded.error && (input.file.named || !decoded.not_video))
      timeline.answer.fault = decoded.error->cause();
    if (!decoded.query) return timeline;
    const Query& query = *decoded.query;
    const auto wanted = [&](VideoId video) { return !references_.paths(video, query.entry).empty(); };
    addRows(query.entry, findTimeline(searcher_, query, Shots(std::move(changes)), wanted), timeline);
    timeline.answer.read = true;
    timeline.answer.lack = whyUnsearchable(query.entry, searcher_.context().options);
    timeline.frame_rate = query.entry.facts.frame_rate;
    return timeline;
  }

 private:
  void addRows(const VideoEntry& query, const std::vector<SourcedSpan>& parts, Timeline& timeline) const {
    Answer& answer = timeline.answer;
    std::map<VideoId, Verdicts> verdicts;
    for (const SourcedSpan& part : parts) verdicts[part.reference].copies.push_back({part.stretch});
    std::map<VideoId, Match> matches;
    for (const auto& [id, own] : verdicts)
      matches[id] = matchOf(id, own, searcher_.context().collection.entry(id), query);
    double reached = 0;
    const auto addGap = [&](double end) {
      if (end <= reached) return;
      timeline.rows.emplace_back().stretch.query = {reached, end};
      answer.rows.push_back(gapRow(answer.name, {reached, end}));
    };
    for (const auto& [reference, length, stretch] : parts) {
      // A query that has been indexed meanwhile has no other name left.
      const std::vector<std::string> paths = references_.paths(reference, query);
      if (paths.empty()) continue;
      addGap(stretch.query.start);
      const std::string label = references_.label(reference, paths[0]);
      timeline.rows.push_back({paths[0], label, stretch});
      const Match similar{.reference = reference, .kind = MatchKind::kSimilar, .stretches = {}};
      const bool is_copy = stretch.score >= kCopyScore;
      answer.rows.push_back(
          matchRow(answer.name, paths[0], is_copy ? matches.at(reference) : similar, stretch, label));
      answer.has_copy |= is_copy;
      reached = stretch.query.end;
    }
    addGap(query.facts.duration);
  }

  const References& references_;
  const Quantiser quantiser_;
  const Searcher searcher_;
  QueryDecoder decoder_;
};

}  // namespace

AnswerCounts answerTimelines(std::vector<std::string> names, std::optional<FileListReader> list,
                             const References& references, const AnswerOptions& options,
                             TimelineFormat format, Output& output) {
  for (std::vector<std::string> more; list && !(more = list->next()).empty();)
    std::ranges::move(more, std::back_inserter(names));
  requireOnePipeFor(options.pipe_name, names);
  QueryInputs inputs = QueryFinder(options.walk, options.pipe_name).find(names, Repeats::kAll);
  if (!inputs.features.empty())
    throw UsageError(inputs.features[0].path + ": a time line needs the video itself, not its features");
  std::erase_if(inputs.files, [](const QueryFile& input) { return input.ends_name; });
  if (format != TimelineFormat::kTable && inputs.files.size() != 1)
    throw UsageError("an edit list or a list of chapters is for one video");

  // It still reports and counts where the rows go elsewhere.
  Output nowhere("/dev/null");
  AnswerTable table(format == TimelineFormat::kTable ? output : nowhere, options.format, matchColumns(),
                    false);
  TimelineMaker maker(references, options);
  Progress progress("videos", static_cast<double>(inputs.files.size()));
  for (const QueryFile& input : inputs.files) {
    const auto [answer, rows, frame_rate] = maker.make(input, inputs.pipes.shown(input.file.path));
    table.add(answer);
    if (answer.read && format == TimelineFormat::kEdl) output.write(edlOf(answer.name, frame_rate, rows));
    if (answer.read && format == TimelineFormat::kChapters) output.write(chaptersOf(rows));
    progress.advance();
  }
  if (table.counts().answered > 0 || table.counts().unreadable == 0) table.flush();
  return table.counts();
}

}  // namespace micc
