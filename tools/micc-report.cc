#include <unistd.h>

#include <climits>

#include "libmicc/library/folder.h"
#include "libmicc/report/illustrate.h"
#include "libmicc/report/page.h"
#include "tools/cluster_options.h"
#include "tools/library_options.h"

using namespace micc;

int main(int argc, char** argv) {
  Command command("micc-report", "Shows the table of micc-query or micc-dups as one HTML page.",
                  "micc-dups ~/Videos | micc-report -o duplicates.html");
  std::string table = "-";
  auto sharp = static_cast<int>(PictureBudget().sharp);
  auto several = static_cast<int>(PictureBudget().several);
  command.text("TABLE", table, "", "In tsv, csv or jsonl; default: stdin");
  const LibraryOption library_option(command);
  command.number("--frames", sharp, 0, INT_MAX, "Pairs that get large frames; the rest get thumbnails");
  command.number("--several", several, 0, INT_MAX, "Pairs that get frames of five moments; the rest get one");
  ClusterOptions nodes;
  takeNodeOptions(command, nodes);
  command.takeTextOutput();
  command.takeJobs();
  command.takeWorkLimits();
  return command.run(argc, argv, [&] {
    if (table == "-" && isatty(STDIN_FILENO)) throw UsageError("name a table, or pipe one in");
    useNodes(nodes);
    Output output(command.output());
    if (output.isTerminal()) throw UsageError("a page is not for a terminal; give -o FILE");
    Input input(table);
    Sheet sheet = readSheet(input);
    // Only now: the tool that writes the table may have had to make the library.
    std::unique_ptr<Library> library;
    if (command.given("--library") || LibraryFolder{library_option.folder()}.exists())
      library = std::make_unique<Library>(library_option.folder());
    const PictureBudget budget{static_cast<size_t>(sharp), static_cast<size_t>(several)};
    const bool all_read = illustrateSheet(sheet, library.get(), budget, command.limits());
    findSheetFolders(sheet);
    writePage(sheet, output);
    output.commit();
    return all_read ? Outcome::kDone : Outcome::kSomeUnreadable;
  });
}
