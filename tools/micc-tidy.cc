#include <unistd.h>

#include "libmicc/tidy/tidy.h"
#include "tools/library_options.h"

using namespace micc;

int main(int argc, char** argv) {
  Command command(
      "micc-tidy",
      "Moves or links the spare files in the table of micc-dups, and can undo that. Deletes nothing.",
      "micc-dups ~/Videos | micc-tidy --to ~/spare");
  TidyOptions options;
  std::string table = "-";
  std::string undo;
  bool link = false;
  bool summary = false;
  bool no_wait = false;
  command.text("TABLE", table, "", "From micc-dups, or the decisions saved from a report; default: stdin");
  const LibraryOption library(command);
  command.text("--to", options.folder, "DIR", "Move spare files into DIR, under their own paths");
  command.flag("--link", link, "Replace byte-identical copies by reflinks, or else by hard links");
  command.text("--journal", options.journal, "FILE", "For --link; default: links.journal in the library");
  command.text("--undo", undo, "JOURNAL", "Put back everything that this journal records");
  command.flag("-n,--dry-run", options.dry_run,
               "Only say what would be done, as without --to, --link or --undo");
  command.flag("--summary", summary, "Say what was done, even if stderr is no terminal");
  command.flag("--no-wait", no_wait, "Fail if another process is changing the library");
  command.takeFormat();
  return command.run(argc, argv, [&] {
    const int modes = command.given("--to") + link + command.given("--undo");
    if (modes > 1) throw UsageError("give only one of --to, --link and --undo");
    if (command.given("--to") && options.folder.empty()) throw UsageError("--to is empty");
    if (command.given("--journal") && !link) throw UsageError("--journal goes with --link");
    if (command.given("--undo") && command.given("TABLE")) throw UsageError("--undo reads no table");
    options.action = link ? TidyAction::kLink : TidyAction::kMove;
    options.dry_run |= modes == 0;
    options.if_locked = no_wait ? IfLocked::kFail : IfLocked::kWait;
    if (!command.given("--undo") || command.given("--library")) options.library = library.folder();
    TidyResult result;
    if (command.given("--undo")) {
      result = undoTidying(undo, options);
    } else {
      if (table == "-" && isatty(STDIN_FILENO)) throw UsageError("name a table, or pipe one in");
      Input input(table);
      // All of it first: the tool that writes the table holds the library's lock.
      result = tidyUp(Decisions(input), options);
    }
    if (options.dry_run) {
      Output output("-");
      TableWriter deeds(output, command.format(), {"action", "path", "kept", "reason"});
      for (const std::vector<Cell>& deed : result.deeds) deeds.row(deed);
      deeds.finish();
      output.commit();
    }
    if (summary || isatty(STDERR_FILENO)) report(result.summary);
    return result.some_left ? Outcome::kSomeUnreadable : Outcome::kDone;
  });
}
