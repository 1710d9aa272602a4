#include "libmicc/cluster/staged_name.h"
#include "libmicc/video/extract_keyframes.h"
#include "tools/command.h"
#include "tools/decoder_option.h"
#include "tools/input_options.h"
#include "tools/media_option.h"

using namespace micc;

int main(int argc, char** argv) {
  KeyframeOptions options;
  WalkOptions walk;
  bool images = false;
  Command command("micc-keyframes", "Decodes videos and still images into grey keyframes with their times.",
                  "micc-keyframes a.mp4 videos/ | micc-sift > x.features");
  command.takeInputs("PATH", "Videos, still images, folders and archives; - is stdin");
  command.number("--interval", options.interval, 0.001, 3600, "Seconds between keyframes");
  command.number("--area", options.area, 0, static_cast<int>(kMaxStillPixels),
                 "Reduce larger pictures to about this many pixels; 0 keeps their size");
  MediaOption media(command);
  command.flag("--images", images, "Add image to --media");
  command.texts("--exclude", walk.exclude, "GLOB", "Pass over matching files and folders within folders");
  takeArchivesOption(command, walk);
  KeyframeOutput output{.path = "", .name_of = driverName};
  takePipeName(command, output.pipe_name);
  command.takeOutput();
  DecoderOption decoder(command);
  command.takeJobs();
  command.takeWorkLimits();
  return command.run(argc, argv, [&] {
    if (command.inputs().empty() && !command.given("--files-from"))
      throw UsageError("name a video or a folder");
    walk.media = media.media();
    walk.media.image |= images;
    output.path = command.output();
    // Whether a job fails must not depend on how its files were split.
    output.may_be_empty = isMapTask();
    const size_t faults = extractKeyframes(command.inputs(), walk, options, decoder.apply(), output);
    return faults > 0 ? Outcome::kSomeUnreadable : Outcome::kDone;
  });
}
