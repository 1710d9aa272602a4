#include "tools/library_options.h"
#include "tools/update_options.h"

using namespace micc;

int main(int argc, char** argv) {
  Command command("micc-index", "Creates a library of videos, or brings it up to date.",
                  "micc-index -l lib ~/Videos");
  command.takeInputs("PATH", "Files, and folders and archives to search; - is stdin");
  LibraryOption library(command);
  command.takeJobs();
  UpdateArguments arguments(command);
  std::string name;
  takePipeName(command, name);
  return command.run(argc, argv, [&] {
    if (command.inputs().empty() && !command.given("--files-from"))
      throw UsageError("name a file or a folder");
    UpdateOptions options = arguments.options();
    options.pipes = PipeCopies(name);
    const std::string folder = library.folder();
    const Update update = updateLibrary(folder, options.pipes.copyAll(command.inputs()), options);
    summariseSharedCluster();
    return update.some_unreadable ? Outcome::kSomeUnreadable : Outcome::kDone;
  });
}
