#include "libmicc/io/error.h"
#include "libmicc/io/launcher.h"
#include "libmicc/library/node_indexing.h"
#include "libmicc/query/nodes.h"
#include "tools/command.h"

int main(int argc, char** argv) {
  using namespace micc;
  Command command("micc-task", "The map tasks of micc-index and micc-query, which start it on nodes.",
                  "micc-task segment -c lib/vocabulary --settings settings a.mp4 b.mp4 > batches");
  enum class Kind { kSegment, kQuery, kLookup };
  Kind kind = Kind::kSegment;
  std::string settings;
  std::string vocabulary;
  command.choice("KIND", kind,
                 {{"segment", Kind::kSegment}, {"query", Kind::kQuery}, {"lookup", Kind::kLookup}},
                 "Index videos, decode queries, or look features up in shards");
  command.text("--settings", settings, "FILE", "From the driver; for a look-up, with the features");
  command.require("--settings");
  command.text("-c,--vocabulary", vocabulary, "FILE", "For videos and queries");
  command.takeInputs("FILE", "Videos, or shards");
  command.takeJobs();
  return command.run(argc, argv, [&] {
    if (kind != Kind::kLookup && vocabulary.empty()) throw UsageError("-c is required");
    if (kind != Kind::kLookup) startLauncher();
    Output output("-");
    if (kind == Kind::kSegment) runSegmentTask(settings, vocabulary, command.inputs(), output);
    if (kind == Kind::kQuery) runQueryTask(settings, vocabulary, command.inputs(), output);
    if (kind == Kind::kLookup) runLookupTask(settings, command.inputs(), output);
    output.commit();
    return Outcome::kDone;
  });
}
