#include "libmicc/query/explanation.h"
#include "libmicc/report/comparison_page.h"
#include "tools/by_option.h"
#include "tools/command.h"
#include "tools/input_options.h"

using namespace micc;

int main(int argc, char** argv) {
  Command command("micc-compare", "Says whether two videos or images share footage, and why.",
                  "micc-compare --explain upload.mp4 original.mp4");
  std::string query;
  std::string reference;
  SearchOptions options;
  bool explain = false;
  command.text("QUERY", query, "", "A video, image or sound file; - is stdin");
  command.text("REFERENCE", reference, "", "The one that it may be a copy of");
  command.require("QUERY");
  command.require("REFERENCE");
  command.flag("--explain", explain, "Print what each stage found and what decided, in place of the rows");
  takeByOption(command, options);
  command.flag("--similar", options.similar, "Also list the same scene or template at another moment");
  command.number("--min-score", options.least_score, 0, 1, "Leave out rows with a lower score");
  std::string name;
  takePipeName(command, name);
  command.takeFormat({"html"});
  command.takeTextOutput();
  command.takeJobs();
  command.takeWorkLimits();
  return command.run(argc, argv, [&] {
    Output output(command.output());
    if (command.otherFormat() == "html" && output.isTerminal())
      throw UsageError("a page is not for a terminal; give -o FILE");
    if (query == "-" && reference == "-") throw UsageError("only one of the two can be stdin");
    PipeCopies pipes(name);
    const std::vector<std::string> files = pipes.copyAll({query, reference});
    const FileComparison comparison = compareFiles(files[0], files[1], pipes, options, command.limits());
    for (const FileError& error : comparison.damage) report(error.what());
    if (command.otherFormat() == "html") {
      writeComparisonPage(comparison, command.limits(), output);
    } else {
      (explain ? writeExplanation : writeMatch)(comparison, command.format(), output);
    }
    output.commit();
    return comparison.damage.empty() ? Outcome::kDone : Outcome::kSomeUnreadable;
  });
}
