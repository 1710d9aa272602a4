#include "tools/library_options.h"
#include "tools/update_options.h"

using namespace micc;

int main(int argc, char** argv) {
  Command command("micc-index", "Creates a library of videos, or brings it up to date.",
                  "micc-index -l lib ~/Videos");
  command.takeInputs("PATH", "Files, and folders to search");
  LibraryOption library(command);
  command.takeJobs();
  UpdateArguments arguments(command);
  return command.run(argc, argv, [&] {
    if (command.inputs().empty() && !command.given("--files-from"))
      throw UsageError("name a file or a folder");
    const Update update = updateLibrary(library.folder(), command.inputs(), arguments.options());
    return update.some_unreadable ? Outcome::kSomeUnreadable : Outcome::kDone;
  });
}
