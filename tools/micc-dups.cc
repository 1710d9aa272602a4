#include <unistd.h>

#include <filesystem>

#include "libmicc/dups/duplicates.h"
#include "libmicc/dups/group_table.h"
#include "libmicc/io/amounts.h"
#include "libmicc/library/hosted_files.h"
#include "tools/library_options.h"
#include "tools/update_options.h"

using namespace micc;

namespace {

// A slip of the pen must not leave files unguarded, so each path has to exist.
void resolve(std::vector<std::string>& paths, const std::string& purpose) {
  for (std::string& path : paths) {
    if (const std::optional<HostedName> hosted = splitHostedName(path)) {
      path = resolveOnHost(*hosted, true);
      continue;
    }
    std::error_code error;
    const std::string resolved = std::filesystem::canonical(path, error);
    if (error) throw FileError(path, "cannot be " + purpose + ": " + error.message());
    path = resolved;
  }
}

void parseSize(const std::string& option, const std::string& text, int64_t& bytes) {
  const std::optional<int64_t> parsed = bytesFromText(text);
  if (!parsed) throw UsageError(option + " must be a size such as 700k or 1.5G, not '" + text + "'");
  bytes = *parsed;
}

}  // namespace

int main(int argc, char** argv) {
  Command command("micc-dups", "Lists groups of duplicate videos, and which to keep. Deletes nothing.",
                  "micc-dups ~/Videos");
  command.takeInputs("PATH", "Videos and folders to index and compare; default: the whole library");
  const LibraryOption library(command);
  DuplicateOptions options;
  FileFilter& filter = options.filter;
  bool redundant = false;
  bool one_each = false;
  bool only_new = false;
  std::string least_size;
  std::string most_size;
  command.texts("--prefer", options.keep.preferred, "DIR", "Keep the copy in this folder; may be repeated");
  command.texts("--protect", options.keep.protected_paths, "PATH",
                "Call nothing at or below PATH redundant; may be repeated");
  command.flag("--excerpts", options.keep.excerpts, "Let a cut be redundant to the whole video");
  command.number("--min-score", options.least_score, 0, 1, "Take a pair with a lower score for no copies");
  command.flag("--overlaps", options.overlaps, "Also list videos that share only a part, such as an intro");
  command.flag("--redundant", redundant,
               "Print only the files whose deletion loses nothing; -0 ends each with NUL");
  command.flag("--one-each", one_each, "Print each group's head and every file in no group; -0 applies");
  command.flag("--new", only_new, "Print only the groups that have changed since the last run with --new");
  command.number("--min-duration", filter.least_seconds, 0, INFINITY, "Leave out videos of fewer seconds");
  command.number("--max-duration", filter.most_seconds, 0, INFINITY, "Leave out videos of more seconds");
  command.text("--min-size", least_size, "SIZE", "Leave out smaller files; such as 700k or 1.5G");
  command.text("--max-size", most_size, "SIZE", "Leave out larger files");
  command.takeFormat();
  command.takeTextOutput();
  command.takeJobs();
  UpdateArguments arguments(command, "Say how much space could be freed, even if stderr is no terminal");
  return command.run(argc, argv, [&] {
    if ((redundant || one_each) && command.given("--format"))
      throw UsageError(std::string(redundant ? "--redundant" : "--one-each") +
                       " prints paths, and has no --format");
    if (one_each && (redundant || only_new || options.overlaps))
      throw UsageError("--one-each does not go with --redundant, --new or --overlaps");
    if (command.given("--min-size")) parseSize("--min-size", least_size, filter.least_bytes);
    if (command.given("--max-size")) parseSize("--max-size", most_size, filter.most_bytes);
    if (filter.least_bytes > filter.most_bytes || filter.least_seconds > filter.most_seconds)
      throw UsageError("a minimum is above its maximum");
    UpdateOptions& indexing = options.indexing = arguments.options();
    resolve(options.keep.preferred, "preferred");
    resolve(options.keep.protected_paths, "protected");
    Output output(command.output());
    indexing.list_names = true;
    Update update;
    if (!command.inputs().empty() || command.given("--files-from")) {
      update = updateLibrary(library.folder(), command.inputs(), indexing);
      options.names = std::move(update.names);
    }
    options.originals_first = one_each;
    const Duplicates found = findDuplicates(library.folder(), options);
    std::optional<LibraryWriter> announcer;
    std::vector<NumberedGroup> news;
    if (only_new)
      news =
          unannouncedGroups(found.groups, announcer.emplace(library.folder(), IfLocked::kWait).catalogue());
    const std::vector<NumberedGroup>& shown = only_new ? news : found.groups;
    if (redundant || one_each) {
      writePaths(one_each ? onePathEach(found) : redundantPaths(shown), command.given("--null") ? '\0' : '\n',
                 output);
    } else if (!only_new || !news.empty()) {
      writeGroupTable(shown, command.format(), output);
    }
    output.commit();
    // Only now, or news that could not be written would never be told.
    if (announcer) announceGroups(found.groups, found.names, *announcer);
    summariseSharedCluster();
    if (indexing.cluster.summary || isatty(STDERR_FILENO)) {
      for (const std::string& line : summariseGroups(shown)) report(line);
    }
    return update.some_unreadable || found.some_unreadable ? Outcome::kSomeUnreadable : Outcome::kDone;
  });
}
