#include "libmicc/index/index_features.h"
#include "tools/command.h"
#include "tools/device_options.h"

int main(int argc, char** argv) {
  using namespace micc;
  // The rest is for the vocabulary and the video in hand.
  constexpr int kPostingShare = 4;
  Command command("micc-ifi", "Makes an inverted file index of features and fingerprints.",
                  "micc-ifi -c final.vocab x.features > x.ifi");
  std::string vocabulary;
  CodingOptions coding;
  DeviceOptions device;
  command.text("-c,--vocabulary", vocabulary, "FILE", "Default: the built-in one");
  command.flag("--keep-still", coding.keep_still_features,
               "Index features that do not move in every keyframe");
  command.takeMemory();
  takeDeviceOptions(command, device);
  command.takeInputs("FEATURES", "Files from micc-sift and micc-sound; default: stdin");
  command.takeOutput();
  command.takeJobs();
  return command.run(argc, argv, [&] {
    if (coding.keep_still_features) coding.features_per_negative = 0;
    Output output(command.output());
    indexFeatures(command.inputsOrStdin(),
                  command.given("-c") ? readVocabulary(vocabulary) : builtInVocabulary(), device, coding,
                  command.limits().memory / kPostingShare, output);
    output.commit();
    return Outcome::kDone;
  });
}
