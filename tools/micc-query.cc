#include <algorithm>
#include <cmath>
#include <filesystem>

#include "libmicc/live/follow.h"
#include "libmicc/query/answer_timelines.h"
#include "libmicc/video/file_kind.h"
#include "tools/by_option.h"
#include "tools/cluster_options.h"
#include "tools/decoder_option.h"
#include "tools/device_options.h"
#include "tools/input_options.h"
#include "tools/library_options.h"
#include "tools/media_option.h"

namespace micc {
namespace {

void takeSearchOptions(Command& command, SearchOptions& options) {
  constexpr int kMostRanked = 1'000'000;
  takeByOption(command, options);
  command.flag("--similar", options.similar, "Also list the same scene or template at another moment");
  command.number("--min-score", options.least_score, 0, 1, "Leave out rows with a lower score");
  command.number("--top", options.top, 1, kMostRanked, "Rank N references for each query, copies or not");
  command.choice("--method", options.method,
                 {{"full", Method::kFull},
                  {"baseline", Method::kBaseline},
                  {"he", Method::kHe},
                  {"wgc", Method::kWgc},
                  {"he+wgc", Method::kHeWgc}},
                 "All but full are the paper's variants, unverified");
  command.choice("--stop-after", options.last_stage,
                 {{"burstiness", Stage::kBurstiness},
                  {"assignment", Stage::kMultipleAssignment},
                  {"mirror", Stage::kMirror},
                  {"geometry", Stage::kGeometry},
                  {"pictures", Stage::kPictures},
                  {"motion", Stage::kMotion}},
                 "Leave out the later stages of the full method");
}

// --index takes every argument up to the next option, so `--index all.ifi clip.mp4` gives it the query too.
std::vector<std::string> splitOffQueries(std::vector<std::string>& indexes) {
  if (indexes.empty()) return {};
  const auto first = std::find_if(indexes.begin() + 1, indexes.end(), [](const std::string& path) {
    std::error_code unknown;
    return isNamedLike({.image = true, .sound = true}, path) || path == "-" || path.ends_with(".features") ||
           hasArchiveName(path) || std::filesystem::is_directory(path, unknown);
  });
  std::vector<std::string> queries(first, indexes.end());
  indexes.erase(first, indexes.end());
  return queries;
}

void requireUsageOfFollow(const Command& command, const std::vector<std::string>& queries) {
  if (!command.given("--follow")) {
    if (command.given("--idle")) throw UsageError("--idle goes with --follow");
    return;
  }
  for (const char* option :
       {"--files-from", "--outcomes", "--similar", "--top", "--method", "--stop-after", "--nodes", "--by"}) {
    if (command.given(option)) throw UsageError(std::string(option) + " does not go with --follow");
  }
  if (queries.size() != 1) throw UsageError("--follow watches one stream; start a micc-query for each");
}

// nullopt if no time line is wanted.
std::optional<TimelineFormat> timelineFormatOf(const Command& command) {
  const std::string& format = command.otherFormat();
  if (format.empty() && !command.given("--timeline")) return std::nullopt;
  for (const char* option :
       {"--follow", "--outcomes", "--similar", "--top", "--method", "--stop-after", "--nodes", "--by"}) {
    if (command.given(option)) throw UsageError(std::string(option) + " does not go with a time line");
  }
  return format.empty()    ? TimelineFormat::kTable
         : format == "edl" ? TimelineFormat::kEdl
                           : TimelineFormat::kChapters;
}

Outcome outcomeOf(const AnswerCounts& counts, bool exit_code) {
  if (exit_code && counts.with_copy > 0) return Outcome::kCopyFound;
  if (counts.answered == 0 && counts.unreadable > 0) return Outcome::kFailed;
  return counts.unreadable > 0 || (exit_code && counts.unjudged > 0) ? Outcome::kSomeUnreadable
                                                                     : Outcome::kDone;
}

}  // namespace
}  // namespace micc

int main(int argc, char** argv) {
  using namespace micc;
  Command command("micc-query", "Finds where else a video, a still image or a sound occurs.",
                  "micc-query -l lib clip.mp4");
  LibraryOption library(command);
  std::vector<std::string> indexes;
  std::string vocabulary;
  AnswerOptions options;
  bool exit_code = false;
  command.texts("--index", indexes, "FILE", "Search these indexes in place of a library", true);
  command.text("-c,--vocabulary", vocabulary, "FILE", "That of the indexes; default: the built-in one");
  takeSearchOptions(command, options.search);
  bool timeline = false;
  command.flag("--timeline", timeline,
               "Give one source for each moment of the query, in order, with the gaps");
  bool follow = false;
  double idle_seconds = 0;
  command.flag("--follow", follow, "Watch a pipe or a growing file, and write a row as each airing ends");
  command.number("--idle", idle_seconds, 0, 1e9,
                 "With --follow, end after N seconds without a byte; 0 is never");
  command.flag("--exit-code", exit_code,
               "Exit with 4 if a copy is found, or else 3 if a query could not be judged");
  command.flag("--outcomes", options.outcomes, "End each answer with a row that says copy, none or unjudged");
  takeDeviceOptions(command, options.device);
  DecoderOption decoder(command);
  takeClusterOptions(command, options.nodes);
  command.takeInputs("PATH", "Videos, images, folders, archives or features files; default: stdin");
  command.leaveList();
  takePipeName(command, options.pipe_name);
  MediaOption media(command, "video,image");
  takeArchivesOption(command, options.walk);
  command.takeFormat({"edl", "chapters"});
  command.takeTextOutput();
  command.takeJobs();
  command.takeWorkLimits();
  return command.run(argc, argv, [&] {
    if (command.given("--index") && command.given("--library"))
      throw UsageError("give --index or --library, not both");
    if (command.given("-c") && indexes.empty())
      throw UsageError("-c goes with --index; a library has its own vocabulary");
    std::vector<std::string> queries = splitOffQueries(indexes);
    for (const std::string& path : queries.empty() ? command.inputsOrStdin() : command.inputs())
      queries.push_back(path);
    for (const std::string& path : queries) {
      if (LibraryFolder{path}.isComplete())
        throw UsageError(path + " is a library, not a query; a library goes with -l");
    }
    requireUsageOfFollow(command, queries);
    const std::optional<TimelineFormat> timeline_format = timelineFormatOf(command);
    options.walk.media = media.media();
    if (command.given("--by") && options.search.by != SearchBy::kPicture && !command.given("--media")) {
      options.walk.media.sound = true;
      options.walk.media.image = options.search.by == SearchBy::kAny;
    }
    useNodes(options.nodes);
    options.limits = decoder.apply();
    options.format = command.format();
    const auto libraries = indexes.empty() ? library.folders() : std::vector<std::string>();
    const auto open = [&] {
      if (indexes.empty()) return openLibraryReferences(libraries);
      return openIndexReferences(indexes,
                                 command.given("-c") ? readVocabulary(vocabulary) : builtInVocabulary());
    };
    CurrentReferences references(open, libraries);
    Output output(command.output());
    const AnswerCounts counts = [&] {
      if (follow)
        return followStream(queries[0], idle_seconds > 0 ? idle_seconds : INFINITY, references, options,
                            output);
      if (timeline_format)
        return answerTimelines(queries, command.openList(), references.get(), options, *timeline_format,
                               output);
      return answerQueries(queries, command.openList(), references, options, output);
    }();
    const Outcome outcome = outcomeOf(counts, exit_code);
    if (outcome != Outcome::kFailed || options.outcomes) output.commit();
    return outcome;
  });
}
