#include <unistd.h>

#include <filesystem>

#include "libmicc/dups/duplicates.h"
#include "libmicc/dups/group_table.h"
#include "tools/library_options.h"
#include "tools/update_options.h"

using namespace micc;

namespace {

// A slip of the pen must not leave files unguarded, so each path has to exist.
void resolve(std::vector<std::string>& paths, const std::string& purpose) {
  for (std::string& path : paths) {
    std::error_code error;
    const std::string resolved = std::filesystem::canonical(path, error);
    if (error) throw FileError(path, "cannot be " + purpose + ": " + error.message());
    path = resolved;
  }
}

}  // namespace

int main(int argc, char** argv) {
  Command command("micc-dups", "Lists groups of duplicate videos, and which to keep. Deletes nothing.",
                  "micc-dups ~/Videos");
  command.takeInputs("PATH", "Videos and folders to index and compare; default: the whole library");
  const LibraryOption library(command);
  DuplicateOptions options;
  bool redundant = false;
  command.texts("--prefer", options.keep.preferred, "DIR", "Keep the copy in this folder; may be repeated");
  command.texts("--protect", options.keep.protected_paths, "PATH",
                "Call nothing at or below PATH redundant; may be repeated");
  command.flag("--excerpts", options.keep.excerpts, "Let a cut be redundant to the whole video");
  command.number("--min-score", options.least_score, 0, 1, "Take a pair with a lower score for no copies");
  command.flag("--overlaps", options.overlaps, "Also list videos that share only a part, such as an intro");
  command.flag("--redundant", redundant,
               "Print only the files whose deletion loses nothing; -0 ends each with NUL");
  command.takeFormat();
  command.takeTextOutput();
  command.takeJobs();
  UpdateArguments arguments(command, "Say how much space could be freed, even if stderr is no terminal");
  return command.run(argc, argv, [&] {
    if (redundant && command.given("--format"))
      throw UsageError("--redundant prints paths, and has no --format");
    resolve(options.keep.preferred, "preferred");
    resolve(options.keep.protected_paths, "protected");
    Output output(command.output());
    UpdateOptions indexing = arguments.options();
    indexing.list_names = true;
    Update update;
    if (!command.inputs().empty() || command.given("--files-from")) {
      update = updateLibrary(library.folder(), command.inputs(), indexing);
      options.names = std::move(update.names);
    }
    options.limits = indexing.limits;
    options.if_locked = indexing.if_locked;
    const Duplicates found = findDuplicates(library.folder(), options);
    if (redundant) {
      writeRedundantPaths(found.groups, command.given("--null") ? '\0' : '\n', output);
    } else {
      writeGroupTable(found.groups, command.format(), output);
    }
    output.commit();
    if (indexing.cluster.summary || isatty(STDERR_FILENO)) report(summariseGroups(found.groups));
    return update.some_unreadable || found.some_unreadable ? Outcome::kSomeUnreadable : Outcome::kDone;
  });
}
