#include "libmicc/cluster/staged_name.h"
#include "libmicc/sound/fingerprint_files.h"
#include "tools/command.h"
#include "tools/input_options.h"
#include "tools/media_option.h"

using namespace micc;

int main(int argc, char** argv) {
  WalkOptions walk;
  Command command("micc-sound", "Turns the sound of videos and sound files into fingerprints.",
                  "micc-sound a.mp3 videos/ | micc-ifi > x.ifi");
  command.takeInputs("PATH", "Videos, sound files, folders and archives; - is stdin");
  MediaOption media(command, "video,sound");
  command.texts("--exclude", walk.exclude, "GLOB", "Pass over matching files and folders within folders");
  takeArchivesOption(command, walk);
  std::string name;
  takePipeName(command, name);
  command.takeOutput();
  command.takeJobs();
  command.takeWorkLimits();
  return command.run(argc, argv, [&] {
    if (command.inputs().empty() && !command.given("--files-from"))
      throw UsageError("name a file or a folder");
    walk.media = media.media();
    const KeyframeOutput output{
        .path = command.output(), .name_of = driverName, .pipe_name = name, .may_be_empty = isMapTask()};
    const size_t faults = extractFingerprints(command.inputs(), walk, command.limits(), output);
    return faults > 0 ? Outcome::kSomeUnreadable : Outcome::kDone;
  });
}
