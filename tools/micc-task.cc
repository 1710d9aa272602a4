#include "libmicc/cluster/reply.h"
#include "libmicc/cluster/serve.h"
#include "libmicc/cluster/task_files.h"
#include "libmicc/dups/hosted_place.h"
#include "libmicc/dups/nodes.h"
#include "libmicc/io/launcher.h"
#include "libmicc/library/hosted_files.h"
#include "libmicc/library/node_indexing.h"
#include "libmicc/library/segment_merge.h"
#include "libmicc/query/nodes.h"
#include "libmicc/search/remote_lookup.h"
#include "libmicc/search/remote_trials.h"
#include "libmicc/search/sound_votes.h"
#include "tools/command.h"

using namespace micc;

namespace {

Procedures allProcedures() {
  Procedures all;
  for (const Procedures& some :
       {storedFileProcedures(), taskFileProcedures(), lookupProcedures(), trialProcedures(),
        soundProcedures(), segmentProcedures(), mergeProcedures(), indexingProcedures(), queryProcedures(),
        hostedFileProcedures(), placeProcedures(), duplicateProcedures()})
    all.insert(all.end(), some.begin(), some.end());
  return all;
}

}  // namespace

int main(int argc, char** argv) {
  Command command("micc-task", "Does a node's part of the work. Tools with --nodes start it; users need not.",
                  "ssh node1 micc-task --version");
  enum class Verb { kRun, kServe, kPeer };
  Verb verb = Verb::kRun;
  command.choice("VERB", verb, {{"run", Verb::kRun}, {"serve", Verb::kServe}, {"peer", Verb::kPeer}},
                 "Do one task, or answer the calls of a driver or of another node");
  command.require("VERB");
  command.takeInputs("FILE", "Those of the task");
  command.takeJobs();
  return command.run(argc, argv, [&] {
    if (verb != Verb::kRun) {
      serveLink(allProcedures(), verb == Verb::kServe ? Callers::kDriver : Callers::kAnyNode);
      return Outcome::kDone;
    }
    startLauncher();
    return serveTask(allProcedures(), command.inputs()) ? Outcome::kDone
                                                        : static_cast<Outcome>(TaskEnding::kDeclined);
  });
}
