#include <unistd.h>

#include <climits>

#include "libmicc/library/folder.h"
#include "libmicc/report/illustrate.h"
#include "libmicc/report/page.h"
#include "tools/library_options.h"

using namespace micc;

int main(int argc, char** argv) {
  Command command("micc-report", "Shows the table of micc-query or micc-dups as one HTML page.",
                  "micc-dups ~/Videos | micc-report -o duplicates.html");
  std::string table = "-";
  int large_pairs = 200;
  command.text("TABLE", table, "", "In tsv, csv or jsonl; default: stdin");
  const LibraryOption library_option(command);
  command.number("--frames", large_pairs, 0, INT_MAX, "Pairs that get large frames; the rest get thumbnails");
  command.takeTextOutput();
  command.takeJobs();
  command.takeWorkLimits();
  return command.run(argc, argv, [&] {
    if (table == "-" && isatty(STDIN_FILENO)) throw UsageError("name a table, or pipe one in");
    Output output(command.output());
    if (output.isTerminal()) throw UsageError("a page is not for a terminal; give -o FILE");
    Input input(table);
    Sheet sheet = readSheet(input);
    // Only now: the tool that writes the table may have had to make the library.
    std::unique_ptr<Library> library;
    if (command.given("--library") || LibraryFolder{library_option.folder()}.exists())
      library = std::make_unique<Library>(library_option.folder());
    illustrateSheet(sheet, library.get(), large_pairs, command.limits());
    writePage(sheet, output);
    output.commit();
    return Outcome::kDone;
  });
}
